# Stefano et al. 2020, BMC Bioinformatics 21(Suppl 8):325: PET radiomics. See docs/papers/stefano2020.md.
#
# The paper's scans are not public. These are the FDG-PET scans of 51 soft-tissue sarcomas from
# Vallières et al. 2015 (TCIA, CC BY 3.0), converted by A. Zwanenburg for the IBSI. The outcomes
# come from the authors' GPL repository.
name: stefano2020
description: >
  The analysis of Stefano et al. (2020) on the sarcomas of Vallières et al. (2015): do baseline PET
  features foretell lung metastases? The paper's own scans are not public, so its figures differ.
downloads: stefano2020/downloads.tsv
participants: "{downloads}/outcome.mat"
id: "STS_{row}"

inputs:
  pet:
    kind: pet
    path: "{downloads}/STS_{row}/PET_image.nii.gz"
    units: suv
    mask: "{downloads}/STS_{row}/PET_mask.nii.gz"   # without it, lesions are segmented
    # followup: {path: ..., mask: ...}              # then add pet.delta to `features`

analyses:
  metastasis:
    outcome: {column: outcome, positive: 1, names: {1: lung metastasis, 0: no metastasis}}
    features: [pet.radiomics]
    selectors: [none, point_biserial]
    models: [{lda: {shrinkage: 0}}]
    published: stefano2020
