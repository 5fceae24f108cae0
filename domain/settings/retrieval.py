from domain.settings.base import Group


class RetrievalSettings(Group):
    """Retrieval"""
