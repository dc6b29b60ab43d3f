rule embed_prompt_pairs:
    """The words for demographics and prompt pairs, through the text tower."""
    input:
        backbone=backbone_files_of(DEMOGRAPHICS.features),
        tokenizer=tokenizer_files_of(DEMOGRAPHICS.features),
    output:
        texts=f"{DIRECTIONS}/texts.safetensors",
    log:
        f"{LOGS}/embed_prompt_pairs.log",
    benchmark:
        f"{BENCHMARKS}/embed_prompt_pairs.tsv"
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=4000,
        runtime=30,
        backbones=1,
    params:
        task=study.task(
            "embed_prompt_pairs",
            model=study.feature_settings(DEMOGRAPHICS.features),
            templates=AUDIT.templates,
            **word_settings(),
        ),
    script:
        "../workflow_scripts/embed_prompt_pairs.py"


rule fit_face_space:
    """The rated faces in the shape and colour space, and each trait's directions."""
    input:
        cells=rules.summarise_ratings.output.cells,
        splits=rules.make_splits.output.splits,
        table=SET_TABLE.format(image_set=RATED),
    output:
        face_space=f"{DIRECTIONS}/face_space.safetensors",
        editor=f"{DIRECTIONS}/editor.safetensors",
    log:
        f"{LOGS}/fit_face_space.log",
    benchmark:
        f"{BENCHMARKS}/fit_face_space.tsv"
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=5000,
        runtime=20 + len(study.data.images) // 100,
    params:
        task=study.task("fit_face_space"),
    script:
        "../workflow_scripts/fit_face_space.py"


rule fit_subspace:
    """One space's demographic subspace, and what is left without it."""
    input:
        unpack(space_sources),
    output:
        one_pass=f"{DIRECTIONS}/spaces/{{space}}/one_pass.safetensors",
        repeated=f"{DIRECTIONS}/spaces/{{space}}/subspace.safetensors",
        tables=directory(f"{DIRECTIONS}/spaces/{{space}}/tables"),
    log:
        f"{LOGS}/fit_subspace/{{space}}.log",
    benchmark:
        f"{BENCHMARKS}/fit_subspace/{{space}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=lambda w, input: 2000 + 20 * input.size_mb,
        runtime=240,
    params:
        task=checked(lambda w: study.task("fit_subspace", space_digests(w), **space_settings(w))),
    script:
        "../workflow_scripts/fit_subspace.py"


rule render_portraits:
    """Held-out portraits, edited by each method, trait and amount."""
    input:
        cells=rules.summarise_ratings.output.cells,
        splits=rules.make_splits.output.splits,
        table=SET_TABLE.format(image_set=RATED),
        face_space=rules.fit_face_space.output.face_space,
        editor=rules.fit_face_space.output.editor,
        bundle=rules.export_bundle.output.bundle.format(scope="built_in/"),
        backbones=[backbone_files_of(name) for name in study.used_features("built_in/")],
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
        mem_mb=lambda w, input: needs.scoring_mem_mb(built_in_backbones(), Path(input.bundle)),
        runtime=lambda w: needs.scoring_minutes(built_in_backbones(), 60 * DEMOGRAPHICS.portraits),
        backbones=1,
    params:
        task=study.task(
            "render_portraits",
            seed=CONFIG.evaluation.seed,
            **demographic_settings("portraits", "edited_traits", "held_traits"),
        ),
    script:
        "../workflow_scripts/render_portraits.py"


rule judge_renders:
    """A folder of renders, ours or another generator's, through our model."""
    input:
        renders=lambda w: render_folder(w.generator),
        models=rules.fetch_face_models.output.models if DEMOGRAPHICS.identity_drift else [],
        bundle=rules.export_bundle.output.bundle.format(scope="built_in/"),
        backbones=[backbone_files_of(name) for name in study.used_features("built_in/")],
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
        mem_mb=lambda w, input: needs.scoring_mem_mb(built_in_backbones(), Path(input.bundle)),
        runtime=lambda w, input: needs.scoring_minutes(
            built_in_backbones(), len(list(Path(input.renders).rglob("*")))
        ),
        backbones=1,
    params:
        task=checked(lambda w: study.task("judge_renders", render_stamps(w.generator))),
    script:
        "../workflow_scripts/judge_renders.py"


rule report_demographics:
    """The subspaces, ridge against prompt pairs, and the edits."""
    input:
        cells=rules.summarise_ratings.output.cells,
        splits=rules.make_splits.output.splits,
        features=feature_file(DEMOGRAPHICS.features),
        texts=rules.embed_prompt_pairs.output.texts,
        spaces=expand(
            rules.fit_subspace.output.tables, space=[*RATED_SPACES, *sorted(DEMOGRAPHICS.spaces)]
        ),
        judged=expand(rules.judge_renders.output.judged, generator=GENERATORS),
        renders=[render_folder(name) for name in GENERATORS],
    output:
        **page_outputs("demographics"),
    log:
        f"{LOGS}/report_demographics.log",
    benchmark:
        f"{BENCHMARKS}/report_demographics.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=lambda w, input: 2000 + 6 * input.size_mb,
        runtime=60,
    params:
        task=study.task(
            "report_demographics",
            backbone=CONFIG.features[DEMOGRAPHICS.features].backbone,
            generators=["" if name == OWN_RENDERS else f"{name}: " for name in GENERATORS],
            **demographic_settings("attributes", "prompt_pairs", "held_traits", *HEAD_SETTINGS),
            **CONFIG.evaluation.model_dump(),
        ),
    script:
        "../workflow_scripts/report_demographics.py"
