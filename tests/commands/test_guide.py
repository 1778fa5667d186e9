"""The guide's examples run, and the pages' links lead somewhere."""
import re
import shutil

from support import CORPUS, ROOT, profconv, shell, stacks

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_guides_examples(tmp_path):
    for name in "perf.data", "before.data":
        profconv("--search-dir", CORPUS, CORPUS / "demo.perf.data", "-o", tmp_path / "in.pcs")
        shutil.move(tmp_path / "in.pcs", tmp_path / name)
    for block in re.findall(r"```sh\n(.*?)```", (ROOT / "docs/guide.md").read_text(), re.S):
        shell(block, cwd=tmp_path)
    total = sum(stacks(tmp_path / "perf.data").values())
    for name in "callgrind.out", "cpu.pb.gz", "stacks.folded", "samples.txt", "kept.pcs.zst":
        assert sum(stacks(tmp_path / name).values()) == total
    assert sum(stacks(tmp_path / "both.pb.gz").values()) == 2 * total


def test_links_between_pages():
    targets = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([\w./-]+)[)#]", page.read_text())]
    assert len(targets) > 20 and [target for target in targets if not target.exists()] == []
