"""Every pipeline's estimate beside the baselines, and the permutation test."""

from matplotlib.figure import Figure

from scan2marker.figures.style import BLUE, GREY, GUIDE, LIGHT, PALETTE, panels, wrapped
from scan2marker.io.saved_analysis import CHANCE, SavedAnalysis, cohort_name, pipeline_name

MARKERS = "osD^vP"
MOST_PIPELINES, LOWEST_R2 = 60, -1.0


def performance(analysis: SavedAnalysis) -> Figure:
    tried = analysis.pipelines(role="pipeline")
    best = sorted(tried, key=analysis.merit, reverse=True)[:MOST_PIPELINES]
    asked = [key for key in tried if key in best]
    keys, cohorts = asked + analysis.pipelines(role="baseline"), analysis.cohorts
    names = [wrapped(pipeline_name(key)) for key in keys]
    tallest = max(name.count("\n") + 1 for name in names)
    height = 0.9 + len(keys) * max(0.14 + 0.07 * len(cohorts), 0.15 * tallest)
    figure, axes = panels(len(analysis.headlines), height, width=6.6, sharey=True)
    for ax, metric in zip(axes, analysis.headlines, strict=True):
        ax.axvline(CHANCE[metric], **GUIDE)
        ax.axhspan(len(asked) - 0.5, len(keys) - 0.5, color=LIGHT, alpha=0.2, linewidth=0)
        for index, cohort in enumerate(cohorts):
            colour, shift = (
                PALETTE[index % 6],
                (index - (len(cohorts) - 1) / 2) * 0.7 / len(cohorts),
            )
            found = [(y + shift, analysis.estimate(k, cohort, metric)) for y, k in enumerate(keys)]
            places, rows = [y for y, row in found if row], [row for _, row in found if row]
            low_ends, high_ends = [[row[end] for row in rows] for end in ("ci_low", "ci_high")]
            ax.hlines(places, low_ends, high_ends, color=colour, linewidth=1.1)
            values, marker = [row["value"] for row in rows], MARKERS[index % 6]
            label = cohort_name(cohort) if ax is axes[-1] else None
            ax.plot(values, places, marker, color=colour, markersize=4, label=label)
            beyond = [y for y, value in zip(places, values, strict=True) if value < LOWEST_R2]
            ax.plot(
                [LOWEST_R2] * len(beyond), beyond, "<", color=colour, clip_on=False, in_layout=False
            )
        low = ax.get_xlim()[0]
        ax.set_xlim(max(low, LOWEST_R2) if metric == "r2" else max(min(low, 0.4), 0), 1.01)
        nested = "Nested " * (len(cohorts) == 1)
        ax.set_xlabel(f"{nested}{analysis.metric_name(metric)} (95% interval)")
    axes[0].set_yticks(range(len(keys)), names)
    axes[0].set_ylim(len(keys) - 0.5, -0.5)
    for tick in axes[0].get_yticklabels()[len(asked) :]:
        tick.set_color(GREY)
    if len(asked) > 1:
        axes[0].get_yticklabels()[asked.index(analysis.lead)].set_fontweight("bold")
    if len(asked) < len(tried):
        axes[0].set_title(f"The best {len(asked)} of {len(tried)} pipelines")
    if len(cohorts) > 1:
        figure.legend(loc="outside upper right", ncols=3)
    return figure


def permutations(analysis: SavedAnalysis) -> Figure:
    figure, [ax] = panels(1, 2.4, width=3.4)
    metric = analysis.best["metric"]
    null = [row["value"] for row in analysis.rows("tables/permutations", **analysis.lead)]
    observed = analysis.estimate(analysis.lead, "training", metric) or {}
    ax.hist(null, bins="sqrt", color=LIGHT, label=f"Scans shuffled ({len(null)} times)")
    ax.axvline(observed["value"], color=BLUE, label=f"Observed, p = {observed['p_value']:.2g}")
    ax.set(xlabel=f"Nested {analysis.metric_name(metric)}", ylabel="Permutations")
    ax.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    figure.legend(loc="outside upper center", ncols=2)
    return figure
