"""Takes commands from the cookbook's pages, so that tests run what users read."""

import re

from harness import SOURCE

COOKBOOK = SOURCE / "docs/cookbook"


def commands_of(page, heading):
    (section,) = re.findall(rf"^## {heading}\n(.*?)(?=^## |\Z)", (COOKBOOK / page).read_text(),
                            re.MULTILINE | re.DOTALL)
    return "\n".join(re.findall(r"^    (.*)", section, re.MULTILINE))
