"""Putting the report together from a study's saved tables and figures."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from scan2marker.errors import some
from scan2marker.io.results import read_rows
from scan2marker.io.saved_analysis import SavedAnalysis, pipeline_name
from scan2marker.report import answer, grids, pictures
from scan2marker.report.captions import CAPTIONS, INPUT_CAPTIONS
from scan2marker.report.checklists import checklists
from scan2marker.report.methods import methods_text
from scan2marker.report.references import references

EXHIBIT_ROWS, SCAN_PICTURE_BYTES = 25, 10e6


def with_code(text: str) -> Markup:
    """Messages name settings in backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


class Report:
    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self.folder, self.settings = folder, settings
        self.analyses = {
            name: SavedAnalysis(folder / "analyses" / name, about)
            for name, about in settings["analyses"].items()
        }
        self.expected = {
            name: grids.expected(analysis, settings["study"]["expected"])
            for name, analysis in self.analyses.items()
        }
        self.scans = {
            n: read_rows(folder / "qc" / "scans" / f"{n}.tsv") for n in settings["inputs"]
        }

    def text(self) -> str:
        lines = [self.settings["study"]["description"].strip(), *self._cohort_lines()]
        for name, analysis in self.analyses.items():
            lines += [f"{name}: {answer.conclusion(analysis)} {answer.verdict(analysis)}"]
            lines += [f"  {line}" for line in self._evidence(name)]
            lines += [f"  Warning: {row['warning']}" for row in analysis.rows("tables/warnings")]
        return "\n".join(filter(None, lines))

    def html(self) -> str:
        templates = FileSystemLoader(Path(__file__).parent)
        jinja = Environment(loader=templates, autoescape=True, undefined=StrictUndefined)
        jinja.globals["long_cell"], jinja.filters["with_code"] = grids.LONG_CELL, with_code
        paragraphs, lists = methods_text(self.settings), checklists(self.settings, self.analyses)
        return jinja.get_template("report.html").render(
            study=self.settings["study"],
            version=self.settings["version"],
            cohort_lines=self._cohort_lines(),
            cohort=grids.from_file(self.folder, "qc/cohort.tsv"),
            analyses=[self._analysis(name, saved) for name, saved in self.analyses.items()],
            inputs=[self._input(name) for name in self.scans],
            exclusions=grids.from_file(self.folder, "qc/exclusions.tsv"),
            duplicates=grids.from_file(self.folder, "qc/duplicates.tsv"),
            feature_sets=list(self.settings["sets"]),
            methods=paragraphs,
            checklists=lists,
            references=references(paragraphs + [each["title"] for each in lists]),
        )

    def _cohort_lines(self) -> list[str]:
        lines = []
        for name, scans in self.scans.items():
            out = [scan for scan in scans if scan["excluded"] != "n/a"]
            noted = sum(scan["notes"] != "n/a" for scan in scans)
            counts = [f"{len(scans) - len(out)} usable scans"]
            counts += [f"{noted} with a note"] * bool(noted)
            counts += [
                f"{len(out)} excluded ({'such as ' * (len(out) > 1)}{scan['participant_id']}: "
                f"{scan['excluded']})"
                for scan in out[:1]
            ]
            lines.append(f"Input {name}: {', '.join(counts)}.")
        if pairs := len(read_rows(self.folder / "qc" / "duplicates.tsv")):
            lines.append(f"Pairs of scans that are near-copies of each other: {pairs}.")
        if listed := self.settings["study"]["exclude"]:
            lines.append(f"The study file excludes {some(listed)}.")
        return lines

    def _evidence(self, name: str) -> list[str]:
        lines, rows = answer.evidence(self.analyses[name]), self.expected[name].rows
        if rows:
            everywhere = {row[0] for row in rows} - {row[0] for row in rows if row[3] != "yes"}
            lines.append(
                f"{len(everywhere)} of {len({row[0] for row in rows})} expected features are in "
                "every final model that could select them."
            )
        return lines

    def _analysis(self, name: str, analysis: SavedAnalysis) -> dict[str, Any]:
        return {
            "name": name,
            "question": answer.question(analysis),
            "conclusion": answer.conclusion(analysis),
            "verdict": answer.verdict(analysis),
            "evidence": self._evidence(name),
            "warnings": [row["warning"] for row in analysis.rows("tables/warnings")],
            "headlines": analysis.headlines,
            "lead": pipeline_name(analysis.lead),
            "metrics": grids.metrics(analysis),
            "pipelines": [grids.pipelines(analysis, metric) for metric in analysis.headlines],
            "selected": grids.selected(analysis),
            "expected": self.expected[name],
            "stability": grids.from_file(self.folder, f"analyses/{name}/tables/stability.tsv"),
            "figures": {
                figure: pictures.embedded(
                    analysis.folder / f"figures/{figure}.png", CAPTIONS[figure]
                )
                for figure in analysis.about["figures"]
            },
            "cohort": grids.from_file(self.folder, f"analyses/{name}/tables/cohort.tsv"),
            "published": analysis.about["published"],
            "exhibits": [
                self._exhibit(f"analyses/{name}/{exhibit['file']}", exhibit["caption"])
                for exhibit in analysis.about["exhibits"]
            ],
        }

    def _exhibit(self, source: str, caption: str) -> pictures.Picture | dict[str, Any]:
        if source.endswith(".png"):
            return pictures.embedded(self.folder / source, caption)
        return {"caption": caption, "grid": grids.from_file(self.folder, source, EXHIBIT_ROWS)}

    def _input(self, name: str) -> dict[str, Any]:
        source, ids = self.settings["inputs"][name], [s["participant_id"] for s in self.scans[name]]
        room = SCAN_PICTURE_BYTES / len(self.scans)
        cohort = [self.folder / path for path in source["outputs"] if path.endswith(".png")]
        return {
            "name": name,
            "warnings": source["warnings"],
            "scans": grids.scans(self.folder, name),
            "pictures": [
                pictures.embedded(p, INPUT_CAPTIONS.get(p.parent.name, p.stem)) for p in cohort
            ],
            "pictured": pictures.of_first_scans(self.folder / "qc" / "pictures" / name, ids, room),
        }
