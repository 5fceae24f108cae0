"""Text that would act if it were ever taken for markup, and the check that it was not."""

import re

HOSTILE = (
    '"><script>window.hit=1</script><img src=x onerror="window.hit=1"> ![a](https://img.invalid/a.png) '
    "[b](javascript:window.hit=1) {{ 7*7 }} </textarea>"
)


def assert_inert(root):
    """`root` is an lxml element."""
    assert not root.xpath(".//script | .//img | .//style | .//iframe | .//object | .//embed | .//*[@style]")
    assert not [name for element in root.iter() for name in element.attrib if name.startswith("on")]
    for address in root.xpath(".//@href"):
        assert re.match(r"/(?![/\\])|#|https?://|mailto:|obsidian://open\?|$", address, re.IGNORECASE), address
