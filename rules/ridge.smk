rule fit_kernel_ridge:
    """Kernel ridge on every split."""
    input:
        cells=rules.summarise_ratings.output.cells,
        splits=rules.make_splits.output.splits,
        features=model_features,
    output:
        fits=f"{RESULTS}/models/{{model}}/kernel_ridge.safetensors",
    log:
        f"{LOGS}/fit_kernel_ridge/{{model}}.log",
    benchmark:
        f"{BENCHMARKS}/fit_kernel_ridge/{{model}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=feature_matrix_mem_mb,
        runtime=60,
    params:
        task=lambda w: study.task(
            "fit_kernel_ridge",
            model=w.model,
            **study.model_settings(w.model, "kernel", "gamma", "penalty_range"),
        ),
    script:
        "../workflow_scripts/fit_kernel_ridge.py"
