"""What each figure shows."""

CAPTIONS = {
    "performance": "Each pipeline's estimate. The best is bold, the baselines are shaded, and "
    "chance is dashed.",
    "roc": "ROC curves of the best pipeline and its baselines. The nested curve is the mean over "
    "the held-out folds.",
    "predicted_observed": "Held-out predictions of the best pipeline, averaged over the repeats. "
    "On the dashed line they would be perfect.",
    "confusion": "Held-out decisions of the best pipeline, averaged over the repeats.",
    "selection_frequency": "The features or regions that were selected most often. One that few "
    "folds choose is unlikely to be found again in new patients.",
    "selection_brain": "The edges and regions of the final model, and those that at least half of "
    "the folds selected.",
    "permutations": "The best pipeline's estimate among those of the whole validation repeated "
    "with the scans shuffled among people. Covariates keep their link to the outcome.",
    "calibration": "Predicted probability against the observed share, with 95% intervals. On the "
    "dashed line the probabilities would be right.",
    "decision": "Net benefit of acting on people whose probability is above a threshold. A model "
    "is of use where it is above both thin lines.",
}
# By the folder of an input's figure.
INPUT_CAPTIONS = {
    "motion": "Each edge's correlation with head motion across the scans. In clean data it is near "
    "zero at every distance.",
}
