from domain.settings import Settings
from tests.support.documents import claim
from tests.support.formats import mixed_folder
from tests.support.vaults import publication
from tools.reading import read_bytes


def test_a_citation_of_each_format_opens_its_place(visitor):
    sources = [read_bytes(data, f"/library/{name}", None, Settings()) for name, data in mixed_folder().items()]
    claims = [claim(source, len(source.passages)) for source in sources]
    visitor.vault.publish(publication("Studio", *sources, claims=claims))
    citations = visitor.read(f"/wiki/{visitor.vault.page('Studio').id}").find_class("cite")
    for source, citation in zip(sources, citations, strict=True):
        [panel], passage = visitor.read(citation.get("href")).find_class("exhibit"), source.passages[-1]
        assert panel.xpath("string(.//*[@id='quote']/mark)").strip() == passage.text.strip()
        place = passage.place or (f"p. {passage.page}" if passage.page else "")
        assert place in panel.xpath("string(*[@class='standings']/p)")
