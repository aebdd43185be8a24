# Schiavi et al. 2022, Journal of Neuroimaging 32:647-655: robust selection on structural connectomes.
# See docs/papers/schiavi2022.md.
#
# The paper's connectomes are not public. These are the FA-weighted ones of Casas-Roma et al. 2022,
# from ADaS-Lab/Multilayer-MRI, a GPL-3.0 repository.
name: schiavi2022
description: >
  The analysis of Schiavi et al. (2022) on the multiple sclerosis connectomes of Casas-Roma et al.
  (2022). Six patients are near-copies of six controls, and all twelve are left out.
  The paper's own data are not public, so its figures differ.
downloads: schiavi2022/downloads.tsv
participants: "{downloads}/demographics.csv"
id: id

inputs:
  sc: {kind: connectome, path: "{downloads}/FA/{id}.csv", regions: "{downloads}/nodes.csv"}

analyses:
  ms:
    outcome: {column: mstype, positive: 0, names: {0: MS, -1: control}}
    features: [sc.edges, sc.strength, sc.local_efficiency]
    selectors: [none, prevalence, {robust: {rounds: 50}}]
    models: [nn, knn, svm_linear, svm_rbf, random_forest]
    validation: {repeats: 2}
    published:
      schiavi2022:
        full: false   # true: a round for each person, with 10 x 10 LASSO folds
        # scores: [{column: edss, method: spearman}, sdmt]
