rule write_report:
    """One self-contained page, its figures, and the methods text."""
    input:
        **finished_study(""),
        curve=(
            rules.draw_learning_curve.output.curve.format(model=study.curve_model())
            if study.curve_model()
            else []
        ),
        comparisons=rules.compare_models.output.tables if CONFIG.comparisons.models() else [],
    output:
        **page_outputs("report"),
        methods=report(f"{RESULTS}/report/methods.md", category="Report"),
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


rule write_built_in:
    """The model that ships in the package: its bundle, its card, and a probe of the features."""
    input:
        **finished_study("built_in/"),
    output:
        package=directory(f"{RESULTS}/built_in/package"),
    log:
        f"{LOGS}/write_built_in.log",
    benchmark:
        f"{BENCHMARKS}/write_built_in.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=3000,
        runtime=10,
    params:
        task=study.task("write_built_in", rater_groups=AUDIT.rater_groups),
    script:
        "../workflow_scripts/write_built_in.py"
