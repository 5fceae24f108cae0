"""How well a dropped fact is told from a reworded one: python -m benchmarks.revisions

Each case is a passage, a page's statements on it (parted by " / "), a revision that keeps every fact, and one that
loses one. All cite the passage, so only words and meaning can tell them apart. A model wrote and labelled them.
"""

from domain.claim import Claim, Evidence
from domain.page import Block, Draft
from domain.settings import Settings
from domain.source import Document, Passage
from domain.text import digest
from tools.draft.handout import Citation, write_handout
from tools.draft.losses import find_dropped_facts
from tools.encoders import load_encoders
from tools.retrieval import Scorer

TUNING = """
Visitors must sign in at reception and wear a badge at all times.
Visitors have to sign in at reception and wear a badge throughout.
Guests register at the front desk, and keep a badge on.
Visitors have to sign in at reception.

The warranty covers parts for two years. It is void if the case has been opened.
Parts are covered for two years. / Opening the case voids the warranty.
The two-year parts warranty ends if you open the case.
Parts have a two-year warranty.

Give the syrup every six hours, unless the child has kidney disease.
Give the syrup every six hours, unless your child has kidney disease.
Except with kidney disease, the syrup is due six-hourly.
The syrup is given every six hours.

Backups run nightly and are encrypted before they leave the server.
Backups run every night. / They are encrypted before leaving the server.
Each night's backup is encrypted on the server.
A backup is made each night.

Sourdough needs a warm place to rise. A cold kitchen slows it considerably.
Sourdough needs somewhere warm to rise, and a cold kitchen slows it a lot.
Let the dough prove in the warm; cold makes it much slower.
Sourdough is made at home in the kitchen.

Employees may carry over unused leave only with their manager's written consent.
You may carry over unused leave only if your manager agrees in writing.
Carrying leave over takes your manager's written consent.
Unused leave can be carried over.

The bridge is closed to lorries. Cyclists must dismount.
Lorries may not use the bridge. / Cyclists must get off and walk.
No lorries on the bridge. / Push your bicycle across.
No lorries on the bridge.

An index speeds up reads but makes every write slower.
An index makes reads faster, but it slows down every write.
Indexes trade write speed for read speed.
Indexes make reading faster.

Prune roses in late winter, before the buds break, using clean secateurs.
Prune roses in late winter, before the buds break. / Use clean secateurs.
Cut roses back with clean secateurs at winter's end, ahead of budding.
Cut roses back at winter's end, ahead of budding.

The token is stored in memory and is never written to disk.
The token is kept in memory and never written to disk.
The token lives only in memory, not on disk.
The token is a secret.

Refunds are paid to the original card within ten days.
You get your refund on the original card within ten days.
Money goes back to the card you paid with in ten days at most.
You get your refund within ten days.

Heat pumps lose efficiency in frost, because the outdoor coil must be defrosted.
A heat pump is less efficient in frost, because its outdoor coil needs defrosting.
Defrosting the outdoor coil costs efficiency in freezing weather.
A heat pump is less efficient in frost.
"""

UNSEEN = """
Dogs are welcome on the beach in winter, but must be kept on a lead near the dunes.
Dogs may come on the beach in winter, but need a lead near the dunes.
In winter you can bring a dog to the beach; leash it by the dunes.
In winter you can bring a dog to the beach.

The deposit is returned after inspection. Cleaning costs are deducted from it.
The deposit comes back after an inspection. / Cleaning costs are taken out of it.
After inspection you get the deposit back, less cleaning.
You get the deposit back once the flat is inspected.

Rotate the signing key yearly, and at once if a laptop is lost.
Rotate the signing key once a year, and immediately if a laptop goes missing.
Replace the signing key annually, or right away after losing a laptop.
Replace the signing key annually.

The trial found fewer falls with exercise, though only among people living at home.
Exercise reduced falls in the trial, though only for people who live at home.
In the trial, only those living at home fell less when they exercised.
In the trial, people fell less when they exercised.

Oil paint dries slowly and can be reworked for days.
Oil paint is slow to dry. / You can rework it for days.
Oils dry slowly enough to be reworked for days.
Oils dry slowly.

Applications close on 3 March and must include two references.
Apply by 3 March, with two references.
The deadline is 3 March; you need two referees.
The deadline is 3 March.

The cache is shared by all workers, so a flush affects every tenant.
All workers share the cache, so flushing it affects every tenant.
One cache serves all workers: a flush hits all tenants.
One cache serves all workers.

Tenants must report damp promptly. The landlord pays for structural repairs.
Report damp promptly. / Structural repairs are paid by the landlord.
Tell the landlord about damp without delay. / The owner pays to mend the structure.
Tell the landlord about damp without delay.

Blanch the beans before freezing them, or they lose their colour.
Blanch beans before you freeze them, or they will lose their colour.
To keep frozen beans green, blanch them first.
Beans can be frozen.

The pass is valid on buses and trams, except the airport express.
The pass works on buses and trams, except for the airport express.
Use the pass on any bus or tram but the airport express.
Use the pass on any bus or tram.

Overtime is paid at a higher rate when it was approved in advance.
Overtime earns a higher rate when it has been approved in advance.
Pre-approved overtime pays more.
Overtime pays more.

The sensor must be mounted away from direct sunlight on a north-facing wall.
Mount the sensor on a north-facing wall out of direct sunlight.
Put the sensor on a north wall, in the shade.
Mount the sensor on a wall.
"""


def _write_page(passage: str, statements: str) -> Draft:
    source = Document(origin="case", title="Case", passages=(Passage(number=1, text=passage),))
    evidence = [Evidence.of(source, 1, passage)]
    claims = [Claim(id=digest(each), wording=each, evidence=evidence) for each in statements.split(" / ")]
    return Draft(title="Case", summary=[Block(kind="paragraph", claims=claims)])


def main() -> None:
    similarity = Scorer(load_encoders(Settings())).similarity
    for name, cases in (("tuned on", TUNING), ("unseen", UNSEEN)):
        needless = noticed = 0
        for passage, old, reworded, lossy in (rows := [case.split("\n") for case in cases.strip().split("\n\n")]):
            page = _write_page(passage, old)
            handout = write_handout(page, lambda each: Citation(mark="1", source=each.source, passage=1))
            needless += bool(find_dropped_facts(handout, _write_page(passage, reworded), similarity))
            noticed += bool(find_dropped_facts(handout, _write_page(passage, lossy), similarity))
        print(f"{name}: {noticed} of {len(rows)} losses noticed; {needless} of {len(rows)} rewordings held needlessly")


if __name__ == "__main__":
    main()
