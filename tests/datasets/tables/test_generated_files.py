"""Files in generated styles, encodings, line ends and quoting.

Each is read right, or refused with an option that then works. Completed with
nothing it comes back byte for byte, and otherwise as if it had been saved with
the new tags.
"""

import ast
import csv
import io
import json
import os
import random
import re
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import sparse

from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.reading import read_file
from mlnotes.datasets.tables.completed import completed_format, write_completed

SEEDS = range(int(os.environ.get("MLNOTES_SEEDS", 200)))
PLAIN = "brakes,chain,gears,lights,saddle"
WORDS = {
    "ascii": f"{PLAIN},tyres,frame,pedals,bell",
    "phrases": f"{PLAIN},inner tube,e-bike,rear rack,3d print",
    "numbers": "0,3,7,12,25,40,101,2024",
    "cp1252": "crème,brûlée,café,thé,gâteau,pâté,bière,olé,voilà",
    "cp1251": "хлеб,соль,еда,суп,рыба,молоко,обед,сыр,чай",
    "cp1250": "mąka,żółty,ser,śledź,łosoś,obiad,zupa,sól,piwo",
    "gbk": "面包,汤,鱼肉,米饭,晚饭,蔬菜,水果,中国,好吃",
}
FRAMES = [("", "")] * 8 + [
    *map(tuple, ["[]", "()", "{}", "<>", "||", ";;", "^$", "**", "«»"]),
    *[("[[", "]]"), (";#", ";#"), ("[ ", " ]"), ("<<", ">>"), ("", ".")],
    *[("list(", ")"), ("tags: ", ""), ("BEGIN ", " END"), ("=> ", "")],
]
SEPARATORS = [
    *",;|+#~^/ \n\t·&",
    *[", ", "; ", " | ", "||", ";#", "::", " + ", " / ", " - ", " • ", "|~|"],
    *[" and ", "<br>", ";;", " ; ", "\r\n", "->", "%%", "$$$"],
]
WRAPPERS = [("", "")] * 10 + [
    *map(tuple, ['""', "''", "<>", "[]", "()", "{}", "``", "**", "«»"]),
    *[("[[", "]]"), ("<li>", "</li>"), ("__label__", ""), ("- ", "")],
]
TEXTS = ["@anna", "+44 20 7946 0000", "- first", 'a 5" nail', "one, two", ""]


@dataclass
class Export:
    frame: tuple
    separator: str
    wrapper: tuple
    encoding: str
    newline: str
    delimiter: str
    quoting: int
    has_last_newline: bool
    texts: list

    def cell(self, tags):
        entries = (tag.join(self.wrapper) for tag in tags)
        return self.separator.join(entries).join(self.frame) if tags else ""

    def save(self, rows):
        text = io.StringIO()
        writer = csv.writer(
            text, delimiter=self.delimiter, quoting=self.quoting
        )
        lines = []
        cells = zip(self.texts, map(self.cell, rows), strict=True)
        for row in [
            ("id", "text", "tags"),
            *((k, *c) for k, c in enumerate(cells)),
        ]:
            writer.writerow(row)
            lines.append(text.getvalue()[:-2])
            text.seek(0)
            text.truncate()
        lines.insert(5, "")
        text = self.newline.join(lines) + self.newline * self.has_last_newline
        return text.encode(self.encoding)


def generate(seed):
    rng = random.Random(seed)
    language = rng.choice(list(WORDS))
    words, n = WORDS[language].split(","), rng.choice([40, 120])
    weights = [1 / (k + 2) for k in range(len(words))]
    rows = [
        list(dict.fromkeys(rng.choices(words, weights, k=rng.randint(0, 4))))
        for _ in range(n)
    ]
    rows = list(map(sorted, rows)) if rng.random() < 0.5 else rows
    page = language if language[0] in "cg" else "cp1252"
    while True:
        export = Export(
            *map(rng.choice, [FRAMES, SEPARATORS, WRAPPERS]),
            rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", page]),
            rng.choice(["\n", "\r\n", "\r"]),
            rng.choice(",;\t"),
            rng.choice(
                [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]
            ),
            rng.random() < 0.8,
            [rng.choice(TEXTS) + " ".join(rng.sample(words, 3)) for _ in rows],
        )
        # Between spaces, nobody could tell a tag from another word.
        has_words = language == "phrases" or export.frame[0][:4].isalpha()
        if export.separator == " " and has_words:
            continue
        try:
            return export, rows, export.save(rows), rng
        except UnicodeEncodeError:
            continue


def read(path, **options):
    return read_file(InputFile(path), **options)


def completed(reading, added):
    stream = io.BytesIO()
    kind = completed_format(reading.table.grid.path, reading)
    write_completed(
        stream, kind, reading.data, reading, sparse.csr_array(added)
    )
    return stream.getvalue()


def read_as_advised(path, **options):
    try:
        return read(path, **options)
    except ValueError as error:
        advice = re.search(r"(tag_separator)=('[^']*')", str(error))
        assert advice, error
        return read(
            path, **options, **{advice[1]: ast.literal_eval(advice[2])}
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_export_is_read_and_written_back(write, seed):
    export, rows, raw, rng = generate(seed)
    path = write("t.csv", raw)
    data, reading = read_as_advised(path)
    guessed = reading
    if reading.table.grid.source.text != raw.decode(export.encoding):
        assert "encoding=" in reading.table.notes[0]
        assert not export.encoding.startswith(("utf", "cp1252"))
        source = InputFile(path, export.encoding)
        separator = (
            reading.style.separators[0] if export.separator in " /&" else None
        )
        data, reading = read_file(
            source, sparse_labels=True, tag_separator=separator
        )
    names, Y = data.label_names, data.Y.toarray()
    assert [{names[k] for k in np.flatnonzero(y)} for y in Y] == list(
        map(set, rows)
    ), export.cell(["a", "b"])

    assert completed(guessed, 0 * guessed.data.Y) == raw
    # The same tags, also by their garbled names if the guess was wrong.
    added = (Y == 0) & (np.random.default_rng(seed).random(Y.shape) < 0.05)
    added &= added.cumsum(axis=1) == 1
    same = [
        next(k for k in range(len(names)) if (Y[:, k] == column).all())
        for column in guessed.data.Y.toarray().T
    ]
    longer = [
        row + [names[k] for k in np.flatnonzero(new)]
        for row, new in zip(rows, added, strict=True)
    ]
    found = completed(guessed, added[:, same]).decode(export.encoding)
    expected = export.save(longer).decode(export.encoding)
    if export.delimiter == "\t":  # a changed cell may do without its quotes
        found, expected = (t.replace('"', "") for t in (found, expected))
    assert found == expected


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 5])
def test_generated_json_is_read_and_written_back(write, seed):
    _, rows, _, rng = generate(seed)
    shape = rng.choice(
        [
            list,
            ";".join,
            lambda tags: [tags],
            lambda tags: [{"id": len(tag), "name": tag} for tag in tags],
        ]
    )
    form = {
        "ensure_ascii": rng.random() < 0.5,
        **rng.choice([{}, {"separators": (",", ":")}, {"indent": 2}]),
    }
    newline = rng.choice(["\n", "\r\n"])

    def save(rows):
        records = [
            {"id": k, "x": "LONG", "meta": {"tags": shape(tags)}}
            for k, tags in enumerate(rows)
        ]
        text = (
            json.dumps({"n": 1, "items": records}, **form)
            if "indent" in form
            else "\n".join(json.dumps(each, **form) for each in records)
        )
        text = text.replace('"LONG"', "0.12345678901234567890123E0")
        return text.replace("\n", newline).encode()

    data, reading = read(write("t.json", save(rows)))
    names, Y = data.label_names, data.Y.toarray()
    assert [{names[k] for k in np.flatnonzero(y)} for y in Y] == list(
        map(set, rows)
    )
    assert completed(reading, 0 * Y) == save(rows)
    added = (Y == 0) & (np.random.default_rng(seed).random(Y.shape) < 0.1)
    longer = [
        row + [names[k] for k in np.flatnonzero(new)]
        for row, new in zip(rows, added, strict=True)
    ]
    assert completed(reading, added) == save(longer)
