rule score_london:
    """A bundle on real photos, against their ratings and ages."""
    input:
        unpack(checked(lambda w: {key: raw(path) for key, path in london_set.files().items()})),
        bundle=rules.export_bundle.output.bundle,
        backbones=scope_backbone_files,
    output:
        faces=f"{RESULTS}/{{scope}}london/faces.csv",
        agreement=f"{RESULTS}/{{scope}}london/agreement.csv",
        errors=f"{RESULTS}/{{scope}}london/errors.csv",
    log:
        f"{LOGS}/{{scope}}score_london.log",
    benchmark:
        f"{BENCHMARKS}/{{scope}}score_london.tsv"
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=lambda w, input: needs.scoring_mem_mb(scope_backbones(w), Path(input.bundle)),
        runtime=lambda w, input: needs.scoring_minutes(scope_backbones(w), 2 * 102),
        backbones=1,
    params:
        task=checked(
            lambda w: study.task(
                "score_london", london_set.digests(), **CONFIG.evaluation.model_dump()
            )
        ),
    script:
        "../workflow_scripts/score_london.py"


rule fetch_scoring_model:
    """Check the bundle and fetch its backbones, so that the chunks need no network."""
    input:
        bundle=scoring_model,
    output:
        model=f"{RESULTS}/chunks/{{photos}}/model.json",
    log:
        f"{LOGS}/fetch_scoring_model/{{photos}}.log",
    benchmark:
        f"{BENCHMARKS}/fetch_scoring_model/{{photos}}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        task=lambda w: study.task(
            "fetch_scoring_model", {"model": photo_folders[w.photos].model_digest()}
        ),
    script:
        "../workflow_scripts/fetch_scoring_model.py"


rule score_photos:
    """One chunk of the photos, by the code behind `impressions predict`."""
    input:
        bundle=scoring_model,
        model=rules.fetch_scoring_model.output.model,
    output:
        scores=f"{RESULTS}/chunks/{{photos}}/{{chunk}}.parquet",
    log:
        f"{LOGS}/score_photos/{{photos}}/{{chunk}}.log",
    benchmark:
        f"{BENCHMARKS}/score_photos/{{photos}}/{{chunk}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=lambda w, input: needs.scoring_mem_mb(fetched_backbones(input), Path(input.bundle)),
        runtime=lambda w, input: needs.scoring_minutes(
            fetched_backbones(input), photo_folders[w.photos].crops_at_most(w.chunk)
        ),
        backbones=1,
    params:
        task=lambda w: study.task(
            "score_photos",
            photo_folders[w.photos].stamps(w.chunk),
            **photo_folders[w.photos].options,
        ),
    script:
        "../workflow_scripts/score_photos.py"


rule gather_photo_scores:
    """Join the chunks, in the order of `impressions predict`."""
    input:
        chunks=checked(lambda w: photo_chunks("photos")),
    output:
        scores=f"{RESULTS}/photos/scores.{CONFIG.scoring.format}",
    log:
        f"{LOGS}/gather_photo_scores.log",
    benchmark:
        f"{BENCHMARKS}/gather_photo_scores.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=lambda w, input: 1500 + 4 * input.size_mb,
        runtime=60,
    params:
        task=study.task("gather_photo_scores"),
    script:
        "../workflow_scripts/gather_photo_scores.py"


rule list_image_set:
    """An image set's files and factors, checked."""
    input:
        lambda w: [raw(study.data.image_folder)] * (w.image_set == RATED),
    output:
        table=SET_TABLE,
    log:
        f"{LOGS}/list_image_set/{{image_set}}.log",
    benchmark:
        f"{BENCHMARKS}/list_image_set/{{image_set}}.tsv"
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=10,
    params:
        task=checked(
            lambda w: study.task(
                "list_image_set",
                image_sets.content(w.image_set),
                **image_sets.settings[w.image_set],
            )
        ),
    script:
        "../workflow_scripts/list_image_set.py"
