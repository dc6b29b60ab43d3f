FIGURES = ("models", "traits", "scatter", "faces", "grid", "dag")


rule write_report:
    """One self-contained page, its figures, and the methods text."""
    input:
        **whole_study(rules.build_ensemble.output),
        **whole_study(rules.score_models.output),
        **whole_study(rules.export_bundle.output),
        cells=rules.summarise_ratings.output.cells,
        splits=rules.make_splits.output.splits,
        images=raw(study.data.image_folder),
    output:
        **{
            name: report(f"{RESULTS}/report/figures/{name}.png", category="Figures")
            for name in FIGURES
        },
        page=report(f"{RESULTS}/report/index.html", category="Report"),
        methods=report(f"{RESULTS}/report/methods.md", category="Report"),
        tables=directory(f"{RESULTS}/report/tables"),
    log:
        f"{LOGS}/write_report.log",
    benchmark:
        f"{BENCHMARKS}/write_report.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=10,
    params:
        task=study.task("write_report"),
    script:
        "../workflow_scripts/write_report.py"
