"""Accented names, whether the plan or the project saves their accents apart."""

import unicodedata

import pytest

SHOP = {
    "package.json": '{"scripts": {"start": "node src/index.js"}}',
    "src/index.js": """
        const express = require("express");
        const { créerFacture, total_réglé } = require("./modèles/résumé");
        const app = express();
        app.get("/café", (request, response) => response.json(créerFacture(request.query.n)));
        app.get("/total", (request, response) => response.json(total_réglé(request.query.n)));
        app.listen(3000);
    """,
    "src/modèles/résumé.js": """
        function créerFacture(n) { return { total: n * 2, due: n > 3 }; }
        function total_réglé(n) { return n.reduce((sum, line) => sum + line.paid, 0); }
        function annulerRèglement(n) { return n.filter((line) => !line.paid); }
        module.exports = { créerFacture, total_réglé };
    """,
}


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("task", "finding", "quoted"),
    [
        ("Create `src/modèles/résumé.js`", "delivered", "`créerFacture`"),
        ("Create the folder `src/modèles/`", "delivered", "`créerFacture`"),
        ("Add GET /café route", "delivered", "GET /café`"),
        ("Add GET /thé route", "missing", "GET /thé`"),
        ("Implement `créerFacture`", "delivered", "`créerFacture`"),
        ("Implement `total_réglé`", "delivered", "`total_réglé`"),
        ("Implement créerFacture", "delivered", "résumé.js`"),
        ("Implement `annulerRèglement`", "unreachable", "`annulerRèglement`"),
        ("Implement `déclarer_impôt`", "missing", "`déclarer_impôt`"),
    ],
)
def test_an_accented_name_is_read_whole(project, judged, form, task, finding, quoted):
    for path, text in SHOP.items():
        project.write({unicodedata.normalize(form, path): unicodedata.normalize(form, text)})
    judgement = judged(task)
    assert judgement.finding == finding
    assert quoted in unicodedata.normalize("NFC", judgement.reason)


@pytest.mark.parametrize(
    ("words", "finding"), [("삭제 구현", "delivered"), ("Gië Râmü-Baçdôfé", "undetermined")]
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("in_yaml", [True, False])
def test_decomposed_letters_change_no_finding(screen, in_process, words, finding, form, in_yaml):
    words = unicodedata.normalize(form, words)
    screen.write({"brief.yaml": f"deliverables:\n  - description: {words}\n"})
    brief = ("--spec", "brief.yaml") if in_yaml else ("--brief", words)
    (task,) = in_process.json("check", *brief, "--no-record")["deliverables"]
    assert task["finding"] == finding


def test_a_route_that_is_written_percent_encoded(judged, project):
    app = "from flask import Flask\napp = Flask(__name__)\n@app.get('/caf%C3%A9s')\n"
    project.write({"app.py": f"{app}def cafes():\n    return open('cafes').read()\n"})
    assert judged("Add GET /cafés").finding == "delivered"
