"""Text recognition on whole, degraded pages of invented reports: letters, forms and tables, in English and French.

Usage: python -m benchmarks.scans [PAGES] [--seed N] [--show] [--keep FOLDER]
It needs the fonts of Debian's fonts-dejavu-core and fonts-urw-base35.
"""

import argparse
import io
import random
import re
import time
import tomllib
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from rapidfuzz.distance import LCSseq, Levenshtein

from app.intake import scans
from app.io import sources
from app.progress import no_progress

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
FONTS = (
    "NimbusSans-Regular.otf",
    "NimbusRoman-Regular.otf",
    "DejaVuSans.ttf",
    "NimbusMonoPS-Bold.otf",
    "C059-Roman.otf",
)
DPI, WIDTH, HEIGHT, MARGIN = 300, 2480, 3508, 230
NUMBER = re.compile(r"\d+(?:[.,/]\d+)*")


class Sheet:
    """An A4 page, and the text that a reader should make of it."""

    def __init__(self, rng, language, font=None):
        self.rng, self.words, self.lines = rng, WORDS[language], []
        self.em = rng.choice((9, 10, 11, 12)) * DPI // 72
        self.font = ImageFont.truetype(font or rng.choice(FONTS), self.em)
        self.picture = Image.new("L", (WIDTH, HEIGHT), 255)
        self.pen, self.y = ImageDraw.Draw(self.picture), 300

    def filled(self, text):
        rng = self.rng
        values = {
            "date": lambda: f"{rng.randint(1, 28):02}/{rng.randint(1, 12):02}/{rng.randint(2019, 2026)}",
            "n": lambda: rng.randint(11, 96),
            "decimal": lambda: f"{rng.randint(0, 19)}{self.words['mark']}{rng.randint(1, 9)}",
            "dose": lambda: rng.choice(WORDS["doses"]).replace(".", self.words["mark"]),
        }
        return re.sub(r"{(\w+)}", lambda m: str(values.get(m[1], lambda: rng.choice(self.words[m[1]]))()), text)

    def write(self, x, text, down=0.0):
        self.pen.text((x, self.y + down * self.em), text, font=self.font, fill=0, anchor="lm")
        return x + self.font.getlength(text)

    def step(self, ems):
        self.y += round(ems * self.em)

    def prose(self, count):
        lines = [""]
        for word in " ".join(map(self.filled, self.rng.sample(self.words["sentences"], count))).split():
            if self.font.getlength(f"{lines[-1]} {word}") > WIDTH - 2 * MARGIN:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".strip()
        for line in lines:
            self.write(MARGIN, line)
            self.step(1.3)
        self.lines += lines
        self.step(1.2)

    def fields(self):
        for label, value in self.words["fields"]:
            self.write(MARGIN, f"{label}:")
            self.write(1100, value := self.filled(value))
            self.pen.line((1080, self.y + 0.55 * self.em, 2000, self.y + 0.55 * self.em), 0, 2)
            self.lines.append(f"{label}: {value}")
            self.step(1.7)
        self.step(1)

    def grid(self, columns, height):
        edges = np.linspace(MARGIN, WIDTH - MARGIN, columns + 1).tolist()
        for left, right in pairwise(edges):
            self.pen.rectangle(
                (left, self.y - self.em, right + 2, self.y + round((height - 1) * self.em) + 2), None, 0, 3
            )
        return [edge + 18 for edge in edges]

    def framed_fields(self):
        """Each label stands over its value, as on CIOMS I."""
        for at in (0, 2):
            for x, (label, value) in zip(self.grid(2, 3.4), self.words["fields"][at : at + 2], strict=False):
                self.write(x, label := f"{len(self.lines) % 9 + 1}. {label}")
                self.write(x, value := self.filled(value), 1.4)
                self.lines.append(f"{label}: {value}")
            self.step(3.4)
        self.step(1.5)

    def table(self, count):
        ruled, (headings, pattern) = self.rng.random() < 0.7, self.words["table"]
        for row in [headings, *([self.filled(cell) for cell in pattern] for _ in range(count))]:
            edges = self.grid(len(row), 2) if ruled else np.linspace(MARGIN, WIDTH - MARGIN, len(row) + 1)
            for x, cell in zip(edges, row, strict=False):
                self.write(x, cell)
            self.lines.append("\t".join(row))
            self.step(2)
        self.step(1.2)

    def box(self, x, ticked):
        side, rng = self.em * self.box_size, self.rng
        left, top, right, bottom = x, self.y - side / 2, x + side, self.y + side / 2
        self.pen.rectangle((left, top, right, bottom), None, 0, 3)
        if ticked:
            over = rng.uniform(-0.15, 0.25) * side
            cross = [(left - over, top - over, right + over, bottom + over), (left, bottom + over, right + over, top)]
            tick = [(left + 0.15 * side, self.y, left + 0.4 * side, bottom - 0.15 * side, right + over, top - 2 * over)]
            for stroke in rng.choice((cross, tick)):
                self.pen.line(stroke, rng.randint(0, 60), rng.randint(3, 5))
        return right

    def boxes(self):
        self.box_size, style = self.rng.uniform(0.75, 1.2), self.rng.choice(("before", "after", "choice"))
        labels, (yes, no) = self.words["criteria"], self.words["answers"]
        for at, label in enumerate(labels):
            ticked, x = self.rng.random() < 0.4, MARGIN + (1050 * (at % 2) if style != "choice" else 0)
            if style == "choice":
                self.write(x, f"{label}?")
                for place, answer in ((1300, yes), (1700, no)):
                    self.write(self.box(place, ticked == (answer == yes)) + self.em / 2, answer)
            elif style == "before":
                self.write(self.box(x, ticked) + self.em / 2, label)
            else:
                self.box(self.write(x, label) + self.em / 2, ticked)
            self.lines.append(f"{label}: {yes if ticked else no}" if style == "choice" else f"{'☐☒'[ticked]} {label}")
            self.step(1.8 if style == "choice" or at % 2 else 0)
        self.step(1.2)


def drawn(rng, language, kind):
    sheet = Sheet(rng, language)
    if kind == "letter":
        for count in (4, 4, 4):
            sheet.prose(count)
        sheet.table(3)
    else:
        rng.choice((sheet.fields, sheet.framed_fields))()
        sheet.boxes()
        sheet.table(5)
        sheet.prose(5)
    return sheet


def degraded(rng, page, how):
    """The file that a scanner, a fax machine or a telephone makes of the page, which lay askew and any way up."""
    noise = np.random.default_rng(rng.getrandbits(32))
    page = page.rotate(rng.uniform(-3, 3), Image.Resampling.BILINEAR, fillcolor=255)
    page = page.filter(ImageFilter.GaussianBlur(rng.uniform(0.5, 1.2)))
    page = page.rotate(rng.choice((0, 0, 180) if "fax" in how else (0, 90, 180, 270)), expand=True)
    dpi = {"scan": (200, 200), "photo": (150, 150), "fine fax": (204, 196), "coarse fax": (204, 98)}[how]
    size = page.width * dpi[0] // DPI, page.height * dpi[1] // DPI
    levels, out = np.asarray(page.resize(size, Image.Resampling.BOX), np.float32), io.BytesIO()
    if "fax" in how:
        white = (levels + noise.normal(0, 14, levels.shape) > rng.uniform(140, 175)) & (
            noise.random(levels.shape) > 3e-4
        )
        Image.fromarray(white).save(out, "TIFF", compression="group4", dpi=dpi)
        return "fax.tif", out.getvalue()
    light = np.linspace(0.55, 0.9, size[0]) if how == "photo" else 0.93
    levels = (levels * 0.85 + 38) * light + noise.normal(0, 6, levels.shape)
    Image.fromarray(levels.clip(0, 255).astype(np.uint8)).save(out, "JPEG", quality=55)
    return "scan.jpg", out.getvalue()


def scored(wanted, read):
    """White space counts as one space, and what is out of order as wrong."""
    right, found = " ".join(" ".join(wanted).split()), " ".join(read.split())
    numbers = NUMBER.findall(right), NUMBER.findall(found)
    boxes = [line for line in wanted if re.search(r"[☐☒]|: (Yes|No|Oui|Non)$", line)]
    return Counter(
        pages=1,
        characters=len(right),
        characters_wrong=Levenshtein.distance(right, found),
        numbers=len(numbers[0]),
        numbers_wrong=max(map(len, numbers)) - LCSseq.similarity(*numbers),
        boxes=len(boxes),
        boxes_wrong=sum(not any(_same_box(box, line) for line in read.split("\n")) for box in boxes),
    )


def _same_box(wanted, line):
    answer = slice(1) if wanted[0] in "☐☒" else slice(-2, None)
    return wanted[answer] == line[answer] and Levenshtein.distance(wanted, line) <= 2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="?", default=24)
    parser.add_argument("--seed", type=int, default=2000)
    parser.add_argument("--show", action="store_true", help="print each line that was misread")
    parser.add_argument("--keep", type=Path, help="a folder for the pages")
    options, totals = parser.parse_args(), defaultdict(Counter)
    for number in range(options.seed, options.seed + options.pages):
        rng, how = random.Random(number), ("scan", "photo", "fine fax", "coarse fax")[number % 4]
        sheet = drawn(rng, rng.choice(("en", "fr")), "form" if number // 4 % 4 else "letter")
        name, content = degraded(rng, sheet.picture, how)
        if options.keep:
            (options.keep / f"{number}-{name}").write_bytes(content)
        start = time.process_time()
        case = scans.read(sources.in_memory(name, content), no_progress).case
        score = scored(sheet.lines, case.narrative)
        score.update(seconds=time.process_time() - start, flagged=case.scans[0].read != "whole")
        totals[how].update(score)
        totals["all"].update(score)
        if options.show:
            read = case.narrative.split("\n")
            print(number, how, sheet.font.getname()[0], sheet.em, case.scans[0].read, f"{score['seconds']:.1f} s")
            print(*(f"  - {line!r}\n" for line in sheet.lines if line not in read), sep="", end="")
            print(*(f"  + {line!r}\n" for line in read if line and line not in sheet.lines), sep="", end="")
    for how, total in sorted(totals.items(), key=lambda each: each[0] == "all"):
        wrong = (
            f"{total[f'{k}_wrong']} of {total[k]} {k} ({total[f'{k}_wrong'] / max(total[k], 1):.2%})" for k in COUNTED
        )
        print(f"{how}: {total['pages']} pages, {total['flagged']} flagged; wrong:", ", ".join(wrong), end="; ")
        print(f"{total['seconds'] / total['pages']:.1f} s of processor a page")


COUNTED = ("characters", "numbers", "boxes")

if __name__ == "__main__":
    main()
