import csv
import html
import io
import json
import subprocess
import zipfile

import docx
import pytest
from fpdf import FPDF
from PIL import Image

from predictor.documents import sources
from tests.support import HUMAN, MACHINE, PREDICTOR, RUSSIAN, cli, write


def check(capsys, *arguments):
    status = cli("check", "--json", *arguments)
    return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def hyphenated_pdf(text):
    """Narrow lines with words broken at their ends, running heads and page numbers."""
    lines = [""]
    for word in text.split():
        if len(lines[-1]) + len(word) < 40:
            lines[-1] += f" {word}"
        elif word.isalpha() and len(word) > 6:
            lines[-1:] = [f"{lines[-1]} {word[:3]}-", word[3:]]
        else:
            lines.append(word)
    assert any(line.endswith("-") for line in lines)
    pdf = FPDF()
    pdf.set_font("Helvetica", size=11)
    for start in range(0, len(lines), 9):
        pdf.add_page()
        for line in ["Class 7 essays", *lines[start : start + 9], f"Page {pdf.page_no()}"]:
            pdf.cell(text=line.strip(), h=6, new_x="LMARGIN", new_y="NEXT")
    return pdf


@pytest.mark.parametrize(
    ("essay", "verdict"), [(HUMAN, "human"), (MACHINE.replace("**", ""), "machine")], ids=["human", "machine"]
)
def test_an_essay_scores_the_same_in_every_format(tmp_path, capsys, essay, verdict):
    paragraphs = essay.split("\n\n")
    (tmp_path / "a.txt").write_text(essay, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "a.md").write_text("> " + essay.replace(" the ", " *the* "))
    body = "".join(f"<p>{html.escape(paragraph).replace('ing ', '<i>ing</i> ')}</p>" for paragraph in paragraphs)
    (tmp_path / "a.HTML").write_text(
        f"<title>Tab</title><style>p{{}}</style><nav>Home</nav>{body}<script>go()</script>"
    )
    word = docx.Document()
    word.add_paragraph(paragraphs[0])
    word.add_table(1, 1).cell(0, 0).text = "\n".join(paragraphs[1:])
    word.save(tmp_path / "a.docx")
    hyphenated_pdf(essay).output(tmp_path / "a.pdf")
    write(tmp_path / "a.jsonl", [{"text": essay}])
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["Id", "Text"], ["ann", essay]])
    status, results = check(capsys, tmp_path)
    assert (status, len(results)) == (0, 7)
    assert {(result["verdict"], result["probability"], result["machine_share"]) for result in results} == {
        (verdict, results[0]["probability"], float(verdict == "machine"))
    }


def test_each_unreadable_file_is_named_with_its_cause_and_the_rest_go_on(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sources, "MOST_BYTES", 10**6)
    locked = hyphenated_pdf(HUMAN)
    locked.set_encryption(owner_password="owner", user_password="user")
    scan = FPDF()
    scan.add_page()
    scan.image(Image.new("L", (50, 50)))
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(201 * 10**6))
    files = {
        "locked.pdf": (locked.output(), "encrypted"),
        "scan.pdf": (scan.output(), "scanned"),
        "torn.pdf": (b"%PDF-1.4 and no more", "damaged"),
        "torn.docx": (b"PK and no more", "damaged"),
        "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(100), "encrypted"),
        "bomb.docx": (bomb.getvalue(), "too large"),
        "big.txt": (b"word " * 300_000, "too large"),
        "ansi.txt": (b"caf\xe9", "not UTF-8"),
        "old.odt": (b"", "not read"),
        "table.csv": (b"essay\nwords", "no column is named 'text'"),
    }
    for name, (data, _) in files.items():
        (tmp_path / name).write_bytes(data)
    for name in ("zz.txt", ".hidden.txt", "~$lock.docx"):
        (tmp_path / name).write_text(HUMAN)
    status, (*unread, fine, absent) = check(capsys, tmp_path, tmp_path / "absent.txt")
    assert (status, fine["verdict"], absent["error"]) == (1, "human", "No such file or directory")
    for result, (name, (_, cause)) in zip(unread, sorted(files.items()), strict=True):
        assert result["document"].endswith(name) and cause in result["error"] and result["verdict"] is None


def test_short_and_foreign_texts_are_undecided_with_the_reason(tmp_path, capsys):
    table = write(tmp_path / "a.jsonl", [{"Essay": MACHINE[:150]}, {"Essay": RUSSIAN}])
    _, (short, foreign) = check(capsys, table, "--column", "essay")
    assert short["verdict"] == foreign["verdict"] == "undecided"
    assert "too short" in short["reason"] and "language" in foreign["reason"]


def test_standard_input_gives_a_table():
    result = subprocess.run([*PREDICTOR, "check"], input=MACHINE, capture_output=True, text=True, check=True)
    row = result.stdout.splitlines()[1]
    assert row.startswith("machine") and row.endswith("standard input")


def test_names_run_neither_as_formulas_nor_in_the_terminal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("=1+1.txt", " @sum.txt", "a;=2.txt", "\x1b[2J.txt"):
        (tmp_path / name).write_text(HUMAN)
    assert cli("check", ".", "--csv", "out.csv") == 0
    assert "\x1b" not in capsys.readouterr().out
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        assert {row["document"] for row in csv.DictReader(file)} >= {"'=1+1.txt", "' @sum.txt", "a;'=2.txt"}


def test_a_report_replaces_an_earlier_report_but_never_a_document(tmp_path, capsys):
    essay = tmp_path / "essay.html"
    essay.write_text(HUMAN)
    for _ in range(2):
        status, results = check(capsys, tmp_path, "--html", tmp_path / "report.html", "--csv", tmp_path / "report.csv")
        assert (status, len(results)) == (0, 1)
    assert cli("check", tmp_path, "--html", essay) == 2
    assert essay.read_text() == HUMAN
