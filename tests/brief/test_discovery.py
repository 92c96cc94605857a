from fidelity.brief.discovery import discover


def found(project, files):
    project.write(files)
    return discover(project.root, list(files))


def descriptions(brief):
    return [task.description for task in brief.tasks]


def test_sources_are_tried_in_order(project):
    files = {
        "specs/001-a/tasks.md": "- [x] Current",
        "openspec/changes/archive/2026-a/tasks.md": "- [x] Archived",
        "docs/IMPLEMENTATION_PLAN.md": "- [x] Plain",
        "spec.yaml": "deliverables: [{description: Typed}]",
        "specs/001-a/spec.md": "- FR-001 Specified",
        "REQUIREMENTS.md": "- Required",
        "README.md": "## Features\n- Advertised",
        "pyproject.toml": '[project]\ndescription = "Described"',
    }
    project.write(files).commit("feat(cli): Committed (#4)").commit("fix: no feature")
    briefs = [discover(project.root, list(files)[skip:]) for skip in range(len(files) + 1)]
    order = "Current Archived Plain Typed Specified Required Advertised Described Committed"
    assert [descriptions(brief) for brief in briefs] == [[name] for name in order.split()]
    assert not any(brief.supplied for brief in briefs)


def test_task_lists_are_read_together_without_templates(project):
    wanted = [
        ".kiro/specs/a/tasks.md",
        "app/specs/001/tasks.md",
        "openspec/changes/b/tasks.md",
        "specs/templates/tasks.md",
    ]
    others = [
        ".specify/specs/x/tasks.md",
        "specs/001/checklists/tasks.md",
        "examples/demo/specs/001/tasks.md",
        ".github/pull_request_template.md",
    ]
    brief = found(project, dict.fromkeys(wanted + others, "- [x] T1 One"))
    assert [task.source.path for task in brief.tasks] == wanted
    assert discover(project.root, others) is None


def test_a_readme_gives_only_its_features(project):
    readme = """
        # A tool with many features
        - badge

        **Highlights:**
        - Fast start
        ## ✨ Key features
        - Search
        ### Export
        As PDF.
        ### Planned
        - Sync
        ## Future features
        - Sharing
        ## Licence
        - MIT
    """
    assert descriptions(found(project, {"README.md": readme})) == ["Fast start", "Search", "Export"]


def test_a_broken_candidate_is_passed_over_with_a_warning(project):
    files = {"specs/a/tasks.md": b"\xff", "package.json": '{"description": "Count words"}'}
    brief = found(project, files)
    assert descriptions(brief) == ["Count words"]
    assert brief.warnings == ("Passed over specs/a/tasks.md:1: this is not UTF-8 text",)
    alone = discover(project.root, ["specs/a/tasks.md"])
    assert (alone.tasks, alone.warnings) == ((), brief.warnings)


def test_nothing_is_found_without_git_or_without_a_commit(project):
    files = {"requirements.txt": "flask", "spec.yaml": "openapi: 3.0.0", "README.md": "# Hi"}
    assert found(project, files) is None
    project.git("init", "-q")
    assert found(project, files) is None


def test_the_repositorys_log_settings_change_nothing(project):
    project.commit("feat: add café").commit("feat!: add search")
    project.git("config", "format.pretty", "format:%G? other")
    project.git("config", "log.showSignature", "true")
    project.git("config", "i18n.logOutputEncoding", "latin1")
    assert descriptions(discover(project.root, [])) == ["add café", "add search"]


def test_a_subfolder_has_only_its_own_commits(project):
    project.write({"a/x": "1"}).commit("feat: in a").write({"b/x": "1"}).commit("feat: in b")
    assert descriptions(discover(project.root / "b", [])) == ["in b"]
