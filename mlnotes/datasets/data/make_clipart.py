"""Write the bundled drawings: their tags, embeddings and thumbnails.

Usage, on Debian, with the package, torchvision and transformers installed:

    apt install openclipart-svg openclipart-png
    python make_clipart.py /usr/share/openclipart

NOTICE.md gives the reason for each choice.
"""

import html
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageOps
from sklearn.decomposition import PCA

from mlnotes._typing import Array
from mlnotes.datasets.clipart import SHEET_COLUMNS, THUMBNAIL_SIDE
from mlnotes.datasets.data.recipes import common_tags

HERE = Path(__file__).parent
FOLDERS = (
    *("animals", "buildings", "containers", "education", "electronics"),
    *("food", "office", "people", "plants", "recreation", "tools"),
    "transportation",
)
SKIPPED_FOLDERS = {"cards", "roadsigns", "smilies", "stickmen", "weapons"}
NO_CONTENT = {
    *("", "11", "architetto francesco rollandin", "hash", "icon", "menu"),
    *("shape", "symbol", "unsorted"),
}
SYNONYMS = {
    "desserts": "dessert",
    "musicstuff": "music",
    "tools": "tool",
    "transportation": "transport",
    "vegitable": "vegetable",
}
ENCODER, ENCODER_SIDE = "facebook/dinov2-small", 112
NEAR_COPY = 0.95  # the cosine of two embeddings
FEWEST_USES = 12
COMPONENTS = 128

Image.MAX_IMAGE_PIXELS = None  # a few drawings were rendered as posters


def keywords(root: Path) -> dict[str, set[str]]:
    """The artist's keywords, for each drawing in the public domain."""
    found = {}
    for folder in FOLDERS:
        for path in sorted((root / "svg" / folder).rglob("*.svg")):
            name = path.relative_to(root / "svg").with_suffix("").as_posix()
            is_skipped = SKIPPED_FOLDERS.intersection(name.split("/"))
            if path.is_symlink() or is_skipped:
                continue
            svg = path.read_text("utf-8", errors="replace")
            if re.search(r"<cc:license\s[^>]*publicdomain", svg, re.I):
                items = re.findall(r"<rdf:li>([^<]*)</rdf:li>", svg)
                words = {html.unescape(w).strip().lower() for w in items}
                found[name] = {SYNONYMS.get(w, w) for w in words - NO_CONTENT}
    return found


def picture(path: Path) -> Image.Image:
    """The drawing in the middle of a white square."""
    size = ENCODER_SIDE, ENCODER_SIDE
    with Image.open(path) as image:
        drawing = image.convert("RGBA")
    drawing = drawing.crop(drawing.getbbox())
    drawing = ImageOps.pad(drawing, size, Image.Resampling.LANCZOS)
    white = Image.new("RGBA", size, "white")
    return Image.alpha_composite(white, drawing).convert("RGB")


def embed(pictures: list[Image.Image]) -> Array:
    """The encoder's class token for each picture, with length 1."""
    from transformers import AutoImageProcessor, AutoModel

    prepare = AutoImageProcessor.from_pretrained(
        ENCODER, do_resize=False, do_center_crop=False
    )
    model = AutoModel.from_pretrained(ENCODER).requires_grad_(False)
    batches = (
        prepare(pictures[i : i + 64], return_tensors="pt")
        for i in range(0, len(pictures), 64)
    )
    E = np.vstack([model(**batch).pooler_output.numpy() for batch in batches])
    return E / np.linalg.norm(E, axis=1, keepdims=True)


def first_of_near_copies(E: Array) -> list[int]:
    kept: list[int] = []
    for i, embedding in enumerate(E):
        if np.all(E[kept] @ embedding < NEAR_COPY):
            kept.append(i)
    return kept


def sheet(pictures: list[Image.Image]) -> Image.Image:
    """All the thumbnails, row after row."""
    side, rows = THUMBNAIL_SIDE, -(-len(pictures) // SHEET_COLUMNS)
    whole = Image.new("RGB", (SHEET_COLUMNS * side, rows * side), "white")
    for i, each in enumerate(pictures):
        row, column = divmod(i, SHEET_COLUMNS)
        small = each.resize((side, side), Image.Resampling.LANCZOS)
        whole.paste(small, (column * side, row * side))
    return whole


def main(root: Path) -> None:
    tagged = keywords(root)
    names, tags = list(tagged), list(tagged.values())
    pictures = [picture(root / "png" / f"{name}.png") for name in names]
    E = embed(pictures)
    distinct = first_of_near_copies(E)
    # Only now, or a near copy would take an unsuitable drawing's place.
    unsuitable = (HERE / "clipart-left-out.txt").read_text().split()
    suitable = [i for i in distinct if names[i] not in unsuitable]
    common = common_tags((tags[i] for i in suitable), FEWEST_USES)
    kept = [i for i in suitable if tags[i] & common]
    table = pd.DataFrame(
        [(names[i], "|".join(sorted(tags[i] & common))) for i in kept],
        columns=["id", "tags"],
    )
    table.to_csv(HERE / "clipart.csv", index=False, lineterminator="\n")
    X = PCA(COMPONENTS, svd_solver="full").fit_transform(E[kept])
    np.save(HERE / "clipart.npy", X.astype(np.float16))
    sheet([pictures[i] for i in kept]).save(HERE / "clipart.webp", quality=80)
    print(
        f"Of {len(names)} drawings, {len(distinct)} are distinct, and "
        f"{len(kept)} of those have one of {len(common)} tags."
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
