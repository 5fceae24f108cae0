from domain.settings.base import Group


class MethodSettings(Group):
    """The research method"""
