# The settings, files and sizes of diffusion jobs.


def dwi_atlas(wildcards):
    return [atlas_folder(wildcards)] if "atlas" in INPUTS[wildcards.input]["settings"] else []


def dwi_settings(wildcards):
    return batch_settings(wildcards) | {"seed": STUDY["seed"]}


def dwi_megabytes(wildcards):
    """For copies of the series as float32, and for the streamlines with their pieces."""
    settings = batch_settings(wildcards)
    (scan,) = settings["scans"].values()

    def stored(file):
        return int(file["stamp"].split(":")[0]) * 1e-6

    tracked = 3e-3 * settings["input"]["options"]["streamlines"]
    own = scan.get("tractogram")
    images = sum(stored(image) for image, _, _ in scan["runs"])
    return 1000 + 15 * images + (3 * stored(own) if own else tracked)
