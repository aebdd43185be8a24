"""The BOLD steps in words, for the report's methods text."""

from collections.abc import Mapping

from scan2marker.study.bold_steps import BoldSteps
from scan2marker.study.denoising import Denoising

FMRIPREP = "Preprocessed images came from fMRIPrep (Esteban 2019)."
ATLASES = {
    "conn132": "CONN's 132 regions (Whitfield-Gabrieli 2012), from Harvard-Oxford (Desikan 2006) "
    "and AAL (Tzourio-Mazoyer 2002)",
    "song22": "the 22 spheres of Song 2018",
}


def describe_raw(steps: BoldSteps, t1w: bool, lesion: bool) -> str:
    timing = " slice timing was corrected where it was known," * steps.slice_timing
    route = "through the T1-weighted image where there was one" if t1w else "directly"
    return (
        f"Of each raw BOLD run the first {steps.dropped(raw=True)} volumes were dropped,{timing} "
        "and head motion was corrected rigidly. The MNI152 2009a template (Fonov 2011) was "
        f"registered to each scan with ANTs ({steps.registration.replace('syn', 'SyN')}; Avants "
        f"2008), {route}{', with lesions masked out of the cost' * lesion}, and the atlas was "
        "warped to the scan."
    )


def describe_signals(steps: BoldSteps, atlas: str | None, denoising: Denoising) -> str:
    regions = ATLASES.get(atlas or "", f"the regions of {atlas or 'the study’s own atlas'}")
    smoothing = f", after smoothing at {steps.smoothing:g} mm FWHM" * bool(steps.smoothing)
    return " ".join(
        [
            f"Signals were averaged in {regions}{smoothing}; a region with under "
            f"{steps.min_coverage:.0%} of its volume covered was missing.",
            *_denoising(denoising),
            f"Scans with under {steps.min_volumes} volumes left were excluded.",
        ]
    )


def _denoising(settings: Denoising) -> list[str]:
    limits = {
        "framewise displacement above {:g} mm (Power 2012)": settings.fd_threshold,
        "standardised DVARS above {:g}": settings.dvars_threshold,
        "a global signal change above {:g} SD": settings.global_threshold,
    }
    terms = {
        "{} motion terms": settings.motion,
        "{} white-matter and CSF terms": settings.tissue,
        "global signal ({} term" + "s)"[settings.global_signal == 1 :]: settings.global_signal,
        "up to {} aCompCor components of white matter and of CSF (Behzadi 2007)": settings.compcor,
        "the confound columns {}": ", ".join(settings.columns),
        "a linear trend": settings.detrend,
    }
    edges = {"above {:g} Hz": settings.high_pass, "below {:g} Hz": settings.low_pass}
    means = "cosine regressors" if settings.filter == "cosine" else "a Butterworth filter"
    sentences = {
        f"Volumes with {{}} were censored, with {settings.censor_before} before and "
        f"{settings.censor_after} after each.": _listed(limits, " or "),
        f"Frequencies {{}} were kept by {means}, applied to signals and regressors alike "
        "(Lindquist 2019).": _listed(edges, " and "),
        "Regression removed {}.": _listed(terms, ", "),
    }
    return [sentence.format(parts) for sentence, parts in sentences.items() if parts]


def _listed(phrases: Mapping[str, object], joint: str) -> str:
    return joint.join(phrase.format(value) for phrase, value in phrases.items() if value)
