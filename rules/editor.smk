rule fit_face_space:
    """Measure the rated faces' shape and colour, and learn each trait's direction."""
    input:
        unpack(guide_inputs),
        cells=rules.summarise_ratings.output.cells,
        splits=rules.make_splits.output.splits,
        table=SET_TABLE.format(image_set=RATED),
    output:
        face_space=f"{DIRECTIONS}/face_space.safetensors",
        directions=f"{DIRECTIONS}/unmeasured_editor.safetensors",
    log:
        f"{LOGS}/fit_face_space.log",
    benchmark:
        f"{BENCHMARKS}/fit_face_space.tsv"
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=lambda w, input: 1000 + needs.scoring_mem_mb(guide_backbones(input), BUILT_IN),
        runtime=lambda w, input: needs.scoring_minutes(
            guide_backbones(input), len(study.data.images) + 24 * EDITING.guide_faces
        ),
        backbones=1,
    params:
        task=lambda w: study.task(
            "fit_face_space",
            image_sets.content(RATED),
            **EDITING.model_dump(include={"guide_faces", "distinct"}),
        ),
    script:
        "../workflow_scripts/editor/fit_face_space.py"


rule fit_judge:
    """Fit the model that judges edits, on a backbone that has no part in them."""
    input:
        cells=rules.summarise_ratings.output.cells,
        splits=rules.make_splits.output.splits,
        features=feature_file(EDITING.judge),
    output:
        judge=f"{DIRECTIONS}/judge.safetensors",
    log:
        f"{LOGS}/fit_judge.log",
    benchmark:
        f"{BENCHMARKS}/fit_judge.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=feature_matrix_mem_mb,
        runtime=30,
    params:
        task=study.task("fit_judge"),
    script:
        "../workflow_scripts/editor/fit_judge.py"


rule measure_editor:
    """Judge each trait's edit, and write the editor with the verdicts in it."""
    input:
        cells=rules.summarise_ratings.output.cells,
        splits=rules.make_splits.output.splits,
        table=SET_TABLE.format(image_set=RATED),
        face_space=rules.fit_face_space.output.face_space,
        directions=rules.fit_face_space.output.directions,
        judge=rules.fit_judge.output.judge,
        backbone=backbone_files_of(EDITING.judge),
    output:
        editor=f"{DIRECTIONS}/editor.safetensors",
        strength=f"{DIRECTIONS}/editor.csv",
    log:
        f"{LOGS}/measure_editor.log",
    benchmark:
        f"{BENCHMARKS}/measure_editor.tsv"
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=lambda w: needs.scoring_mem_mb(judge_backbones(), BUILT_IN),
        runtime=lambda w: needs.scoring_minutes(judge_backbones(), 200 * EDITING.judged_faces),
        backbones=1,
    params:
        task=lambda w: study.task(
            "measure_editor",
            judged_photos(),
            london=CONFIG.london.model_dump(),
            judged_faces=EDITING.judged_faces,
            **judge_settings(),
            **CONFIG.evaluation.model_dump(),
        ),
    script:
        "../workflow_scripts/editor/measure_editor.py"


rule editor:
    """Directions for `impressions edit --editor`, each with a measure of how well it works."""
    input:
        **rules.measure_editor.output,
    message:
        "The editor is {input.editor}, and its measurements are in {input.strength}"


rule render_portraits:
    """Edit held-out portraits of adults by each method, trait and amount."""
    input:
        unpack(guide_inputs),
        cells=rules.summarise_ratings.output.cells,
        splits=rules.make_splits.output.splits,
        table=SET_TABLE.format(image_set=RATED),
        face_space=rules.fit_face_space.output.face_space,
        directions=rules.fit_face_space.output.directions,
    output:
        renders=directory(f"{DIRECTIONS}/renders"),
    log:
        f"{LOGS}/render_portraits.log",
    benchmark:
        f"{BENCHMARKS}/render_portraits.tsv"
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=lambda w, input: 1000 + needs.scoring_mem_mb(guide_backbones(input), BUILT_IN),
        runtime=lambda w, input: needs.scoring_minutes(
            guide_backbones(input), 60 * DEMOGRAPHICS.portraits
        ),
        backbones=1,
    params:
        task=lambda w: study.task(
            "render_portraits",
            image_sets.content(RATED),
            seed=CONFIG.evaluation.seed,
            **DEMOGRAPHICS.model_dump(include={"portraits", "edited_traits", "held_traits"}),
        ),
    script:
        "../workflow_scripts/editor/render_portraits.py"


rule judge_renders:
    """Score a folder of renders, ours or another generator's, with the judge."""
    input:
        renders=lambda w: render_folder(w.generator),
        models=rules.fetch_face_models.output.models if DEMOGRAPHICS.identity_drift else [],
        judge=rules.fit_judge.output.judge,
        backbone=backbone_files_of(EDITING.judge),
    output:
        judged=f"{DIRECTIONS}/judged/{{generator}}.parquet",
    log:
        f"{LOGS}/judge_renders/{{generator}}.log",
    benchmark:
        f"{BENCHMARKS}/judge_renders/{{generator}}.tsv"
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=lambda w: needs.scoring_mem_mb(judge_backbones(), BUILT_IN),
        runtime=lambda w, input: needs.scoring_minutes(
            judge_backbones(), len(list(Path(input.renders).rglob("*")))
        ),
        backbones=1,
    params:
        task=checked(
            lambda w: study.task(
                "judge_renders",
                render_stamps(w.generator),
                may_be_empty=w.generator == OWN_RENDERS,
                **judge_settings(),
            )
        ),
    script:
        "../workflow_scripts/editor/judge_renders.py"
