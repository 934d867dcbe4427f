title: "spacy-discsemi"
description: "Fetches GUM, and trains, evaluates and packages the bundled English pipeline."

vars:
  gum: ""  # a local copy of GUM V11.1.0; empty fetches it from its repository
  genres: "all"  # "open" trains on the openly licensed genres alone
  work: "."  # where the corpus, checkpoints, metrics and packages go
  bundle: "spacy_discsemi/models/en"  # where the finished pipeline goes
  train_options: ""  # further arguments of `spacy train`
  gpu: -1
  raw: ""  # raw text for the workflow `structural`; empty uses that of GUM's train split
  syntax: "en_core_web_sm"  # the pipeline that parses for it
  structural_options: ""  # further arguments of benchmarks/structural.py

directories: ["assets"]

workflows:
  all: [fetch, convert, train, bundle, evaluate, package]
  smoke: [try]
  structural: [fetch, figures]

commands:
  - name: fetch
    help: "Fetch GUM at its pinned commit, or copy it from vars.gum, and check its content."
    script:
      - "python scripts/fetch_gum.py '${vars.work}/assets/gum' '--local=${vars.gum}'"
    outputs: ["${vars.work}/assets/gum"]

  - name: convert
    help: "Turn GUM into raw text with gold annotations, a DocBin for each split."
    script:
      - "python scripts/convert_gum.py '${vars.work}/assets/gum' '${vars.work}/corpus' --genres ${vars.genres}"
    deps: ["${vars.work}/assets/gum"]
    outputs: ["${vars.work}/corpus/train.spacy", "${vars.work}/corpus/dev.spacy"]

  - name: train
    help: "Train the parser, and calibrate its scores on the dev split."
    script:
      - "python -m spacy train configs/en.cfg -o '${vars.work}/training/en' --gpu-id ${vars.gpu} --paths.train '${vars.work}/corpus/train.spacy' --paths.dev '${vars.work}/corpus/dev.spacy' ${vars.train_options}"
    deps: ["configs/en.cfg", "${vars.work}/corpus/train.spacy", "${vars.work}/corpus/dev.spacy"]
    outputs: ["${vars.work}/training/en/model-last"]

  - name: bundle
    help: "Round the weights and put the pipeline in vars.bundle."
    script:
      - "python scripts/bundle.py '${vars.work}/training/en/model-last' '${vars.bundle}' --genres ${vars.genres}"

  - name: evaluate
    help: "Score the finished pipeline on the dev split."
    script:
      - "python benchmarks/parsing.py '${vars.work}/corpus/dev.spacy' --model '${vars.bundle}' --details"

  - name: package
    help: "Build the wheel, with the bundled pipeline in it."
    script:
      - "python -m pip wheel --no-deps --wheel-dir '${vars.work}/dist' ."

  - name: figures
    help: "Redo the experiments of Hernault et al. (2011) on GUM, and draw their three figures."
    script:
      - "python benchmarks/structural.py '${vars.work}/assets/gum' '${vars.work}/metrics/structural' '--raw=${vars.raw}' --syntax '${vars.syntax}' ${vars.structural_options}"

  - name: try
    help: "Convert, train, bundle and evaluate on four tiny documents, in seconds."
    script:
      - "python scripts/convert_gum.py assets/tiny/gum '${vars.work}/training/smoke'"
      - "python -m spacy train configs/en.cfg -o '${vars.work}/training/smoke' --paths.train '${vars.work}/training/smoke/train.spacy' --paths.dev '${vars.work}/training/smoke/dev.spacy' --training.max_steps 120 --training.eval_frequency 120"
      - "python scripts/bundle.py '${vars.work}/training/smoke/model-last' '${vars.work}/training/smoke/bundled'"
      - "python benchmarks/parsing.py '${vars.work}/training/smoke/train.spacy' --model '${vars.work}/training/smoke/bundled' --details"
