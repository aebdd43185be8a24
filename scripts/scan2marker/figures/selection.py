"""How often each feature was selected, and where in the brain."""

from matplotlib.figure import Figure

from scan2marker.features.feature_set import FeatureSet
from scan2marker.figures.brain import Edge, draw_network, is_located
from scan2marker.figures.style import (
    BLUE,
    LIGHT,
    PAGE_INCHES,
    colour_legend,
    panels,
    shortened,
    wrapped,
)
from scan2marker.io.results import Row
from scan2marker.io.saved_analysis import SavedAnalysis

MOST_FEATURES, MOST_PANELS = 15, 12
MOST_ON_BRAIN = 80


def frequency(analysis: SavedAnalysis) -> Figure:
    """The lead pipeline's selection comes first."""
    lead = analysis.lead["features"], analysis.lead["selector"]
    summaries = sorted(
        analysis.rows("tables/stability"), key=lambda s: (s["features"], s["selector"]) != lead
    )[:MOST_PANELS]
    keys = [{name: s[name] for name in ("features", "selector", "protocol")} for s in summaries]
    found = [analysis.rows("selection", **key)[:MOST_FEATURES] for key in keys]
    most = max(*map(len, found), 4)
    figure, axes = panels(len(summaries), 1.1 + 0.125 * most, across=2, width=4.8)
    for ax, summary, key, rows in zip(axes, summaries, keys, found, strict=True):
        colours = [BLUE if row["final"] == "true" else LIGHT for row in rows]
        # A sliver shows the colour of what only the final model selected.
        ax.barh(range(len(rows)), [max(row["frequency"], 0.01) for row in rows], color=colours)
        names = [shortened(_brief(row["feature"], key["features"]), 40) for row in rows]
        ax.set_yticks(range(len(rows)), names, size="small")
        ax.set(xlim=(0, 1), ylim=(most - 0.5, -0.6))
        ax.set_xlabel(f"Share of {summary['folds']} folds")
        ax.set_title(wrapped(f"{key['features']}, {key['selector']}", 42), loc="right")
        if not rows:
            ax.text(0.5, 0.5, "Nothing was selected", ha="center", transform=ax.transAxes)
    colour_legend(figure, {"In the final model": BLUE, "Not in it": LIGHT})
    return figure


def _brief(feature: str, features: str) -> str:
    """In a joined set, the input's name says enough where it gives only one of the parts."""
    parts = features.split("+")
    inputs = [part.split(".")[0] for part in parts]
    owner, _, name = feature.partition(":")
    is_clear = len(parts) > 1 and owner in parts and inputs.count(owner.split(".")[0]) == 1
    return f"{owner.split('.')[0]}: {name}" if is_clear else feature


def on_brain(analysis: SavedAnalysis) -> Figure:
    """Of the best pipeline that selects among regions or edges, with a row for each such set."""
    regional = analysis.about["regional"]
    keys = analysis.pipelines(role="pipeline")
    best = max(
        (key for key in keys if f"{key['features']}/{key['selector']}" in regional),
        key=analysis.merit,
    )
    files = regional[f"{best['features']}/{best['selector']}"]
    sets = [FeatureSet.load(analysis.folder.parents[1] / file) for file in files]
    rows = analysis.rows("selection", features=best["features"], selector=best["selector"])
    rows = [row for row in rows if row["final"] == "true" or row["frequency"] >= 0.5]
    heights = [
        3.1 if is_located(source.coordinates) else min(3 + len(source.regions) / 30, 5.4)
        for source in sets
    ]
    figure = Figure(figsize=(PAGE_INCHES, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(sets), squeeze=False, height_ratios=heights).flat
    for part, source in zip(parts, sets, strict=True):
        edges, nodes = _placed(source, rows)
        more = f" (the {MOST_ON_BRAIN} commonest edges)" * (len(edges) > MOST_ON_BRAIN)
        part.suptitle(f"{source.name}, {best['selector']}{more}", size="medium", weight="bold")
        shown = edges[:MOST_ON_BRAIN]
        draw_network(part, source.regions, source.coordinates, shown, nodes, "Share of folds", [1])
    return figure


def _placed(source: FeatureSet, rows: list[Row]) -> tuple[list[Edge], dict[str, float]]:
    """A selected name is one of the set's columns or, from the genetic selector, a region."""
    assert source.ends is not None
    ends = {name: (index, index) for index, name in enumerate(source.regions)}
    ends |= dict(zip(source.columns, source.ends.tolist(), strict=True))
    edges, nodes = [], {}
    for row in rows:
        if pair := ends.get(row["feature"].removeprefix(f"{source.name}:")):
            a, b = (source.regions[end] for end in pair)
            if a == b:
                nodes[a] = row["frequency"]
            else:
                edges.append((a, b, row["frequency"]))
    return edges, nodes
