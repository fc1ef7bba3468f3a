"""The site's reference is complete, a broken link fails its build, and the citation is current."""

import re
import shutil
import subprocess
import sys

import griffe
import pytest
import yaml

from helpers import ROOT, VERSION

MODULES = re.findall(r"(?m)^::: ([a-z0-9_.]+)$", (ROOT / "docs/api.md").read_text(encoding="utf-8"))
# Their methods do what those of their base class, ours or a library's, say.
SUBCLASSES = {"TextAgent", "MaskableRecurrentPPO", "MaskableRecurrentPolicy"}


def read_yaml(name):
    return yaml.safe_load((ROOT / name).read_text(encoding="utf-8"))


@pytest.mark.slow
def test_every_public_name_has_a_docstring():
    loader = griffe.GriffeLoader(search_paths=[ROOT, ROOT / "agents", ROOT / "experiments"])
    for package in {module.partition(".")[0] for module in MODULES}:
        loader.load(package)
    modules = [loader.modules_collection[module] for module in MODULES]
    public = [module[name] for module in modules for name in module.exports]
    public += [
        member
        for owner in public
        if owner.is_class and owner.name not in SUBCLASSES
        for name, member in owner.members.items()
        if member.is_function or "property" in member.labels
        if not name.startswith("_")
    ]
    assert "ghostgames_env.Batch.step" in [each.path for each in public]
    assert [each.path for each in public if not each.docstring] == []


def test_the_readme_lists_the_pages_in_the_order_of_the_site():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    listed = re.findall(r"(?m)^\| \[.*?\]\(docs/(\w+\.md)\)", readme)
    assert listed == re.findall(r"\w+\.md", str(read_yaml("mkdocs.yml")["nav"]))
    assert set(listed) == {page.name for page in ROOT.glob("docs/*.md")}


@pytest.mark.slow
def test_a_broken_link_or_anchor_fails_the_build_and_a_linked_source_file_is_shown(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "docs").mkdir()
    shutil.copy(ROOT / "docs/site_hooks.py", tmp_path / "docs")
    config = read_yaml("mkdocs.yml") | {"nav": ["index.md"], "plugins": []}
    (tmp_path / "mkdocs.yml").write_text(yaml.safe_dump(config), encoding="utf-8")

    def builds(link):
        (tmp_path / "docs/index.md").write_text(f"# Home\n\n[link]({link})", encoding="utf-8")
        command = [sys.executable, "-m", "mkdocs", "build"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0

    assert not builds("../examples/missing.py")
    assert not builds("index.md#missing")
    assert builds("../examples/self_play_sb3.py")
    shown = tmp_path / "site/repository/examples/self_play_sb3.py.html"
    assert "MaskablePPO" in shown.read_text(encoding="utf-8")


def test_the_citation_names_this_release():
    assert read_yaml("CITATION.cff")["version"] == VERSION
