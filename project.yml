title: "spacy-discsemi"
description: "Trains the parser on GUM, rebuilds the bundled pipelines, and redoes the two papers' experiments."

vars:
  gum: ""  # a local copy of GUM V11.1.0; empty fetches it from its repository
  disrpt: ""  # a local copy of the DISRPT corpora; empty fetches them from their repositories
  genres: "all"  # "open" trains on the openly licensed genres alone
  raw: ""  # a file or folder of raw English text. Only `structural` can do without: it then uses GUM's train split
  work: "."  # where the corpus, checkpoints and packages go
  gpu: -1
  train_options: ""  # further arguments of `spacy train` for the commands `train` and `parser-xx`
  model: "en"  # which bundled pipeline the workflow `bundled` and the command `syntax` change
  corpus: "corpus"  # the folder in `work` for converted GUM
  excerpts: 5700  # of raw text, of about 750 words each
  encoder_steps: 7500
  teacher_steps: 1416
  languages: "all"  # which the command `parser-xx` trains on: all, without-de or without-zh
  multilingual_steps: 2000
  multilingual_name: "xx_trf"  # its folder in training/xx
  silver_files: 34  # how many files of 100 excerpts the teacher labels whole; 0 is all
  student_mix: "ssgsnssgsr"
  student_steps: 7500
  scorer_options: ""  # further arguments of scripts/scorer.py
  cnc: ""  # the train split of the Causal News Corpus as JSONL, for the command `causal`
  syntax_options: ""  # further arguments of scripts/syntax.py
  pdtb_train: "corpus/train.spacy"  # PDTB-style relations for the workflow `coherence`
  pdtb_dev: "corpus/dev.spacy"
  syntax: "en_core_web_sm"  # the pipeline that parses for the workflow `structural`
  structural_options: ""  # further arguments of benchmarks/structural.py

directories: ["assets"]

workflows:
  all: [fetch, convert, train, evaluate, package]
  bundled: [fetch, convert, states, pretrain, teacher, label, student, scorer, bundle]
  coherence: [fetch, convert, cliques, implicit]
  multilingual: [fetch, fetch-disrpt, convert, convert-xx, parser-xx]
  smoke: [try]
  structural: [fetch, figures]

commands:
  - name: fetch
    help: "Fetch GUM at its pinned commit, or copy it from vars.gum, and check its content."
    script:
      - "python scripts/unquote.py scripts/fetch_gum.py '${vars.work}/assets/gum' '--local=${vars.gum}'"
    outputs: ["${vars.work}/assets/gum"]

  - name: fetch-disrpt
    help: "Fetch SciDTB, STAC, PCC and GCDT at their pinned commits, or copy them from vars.disrpt, and check their content."
    script:
      - "python scripts/unquote.py scripts/fetch_disrpt.py '${vars.work}/assets/disrpt' '--local=${vars.disrpt}'"
    outputs: ["${vars.work}/assets/disrpt"]

  - name: convert
    help: "Turn GUM into raw text with gold annotations, a DocBin for each split."
    script:
      - "python scripts/unquote.py scripts/convert_gum.py '${vars.work}/assets/gum' '${vars.work}/${vars.corpus}' --genres ${vars.genres}"
    deps: ["${vars.work}/assets/gum"]
    outputs: ["${vars.work}/${vars.corpus}/train.spacy", "${vars.work}/${vars.corpus}/train-rough.spacy", "${vars.work}/${vars.corpus}/dev.spacy"]

  - name: train
    help: "Train the parser on GUM alone, and calibrate its scores on the dev split."
    script:
      - "python scripts/unquote.py -m spacy train configs/en.cfg -o '${vars.work}/training/gold' --gpu-id ${vars.gpu} --paths.train '${vars.work}/${vars.corpus}/train.spacy' --paths.dev '${vars.work}/${vars.corpus}/dev.spacy' ${vars.train_options}"
      - "python scripts/unquote.py scripts/bundle.py '${vars.work}/training/gold/model-last' '${vars.work}/training/parser' --genres ${vars.genres} --name gum"
    deps: ["configs/en.cfg", "${vars.work}/${vars.corpus}/train.spacy", "${vars.work}/${vars.corpus}/dev.spacy"]
    outputs: ["${vars.work}/training/parser"]

  - name: evaluate
    help: "Score that parser on the dev split."
    script:
      - "python scripts/unquote.py benchmarks/parsing.py '${vars.work}/${vars.corpus}/dev.spacy' --model '${vars.work}/training/parser' --details"

  - name: package
    help: "Make an installable package of it, en_gum."
    script:
      - "python scripts/unquote.py -c 'import os, sys; os.makedirs(sys.argv[1], exist_ok=True)' '${vars.work}/packages'"
      - "python scripts/unquote.py -m spacy package '${vars.work}/training/parser' '${vars.work}/packages' --version 1.0.0 --build none --force"
      - "python scripts/unquote.py -m pip wheel --no-deps --wheel-dir '${vars.work}/packages' '${vars.work}/packages/en_gum-1.0.0'"

  - name: states
    help: "Reshape part of the raw text, and keep the states of RoBERTa's frozen layers. Needs the extra `transformers`."
    script:
      - "python scripts/unquote.py scripts/states.py '${vars.raw}' '${vars.work}/training/text' '${vars.work}/training/states' --limit ${vars.excerpts}"

  - name: pretrain
    help: "Train the encoder to predict those states, with both coherence objectives alongside. No label is used."
    script:
      - "python scripts/unquote.py scripts/distil.py '${vars.work}/training/encoder' tttr ${vars.encoder_steps} --config configs/coherence.cfg --raw '${vars.raw}' --text '${vars.work}/training/text' --cache '${vars.work}/training/states' --rate 0.004 --gpu ${vars.gpu}"
    deps: ["configs/coherence.cfg"]
    outputs: ["${vars.work}/training/encoder"]

  - name: teacher
    help: "Train the parser over RoBERTa, with low-rank updates of its upper layers."
    script:
      - "python scripts/unquote.py -m spacy train configs/en_trf.cfg -o '${vars.work}/training/${vars.genres}/teacher' --gpu-id ${vars.gpu} --paths.train '${vars.work}/${vars.corpus}/train-rough.spacy' --paths.dev '${vars.work}/${vars.corpus}/dev.spacy' --paths.cache '${vars.work}/training/states' --training.max_steps ${vars.teacher_steps} --training.eval_frequency ${vars.teacher_steps}"
    deps: ["configs/en_trf.cfg", "${vars.work}/${vars.corpus}/train-rough.spacy"]
    outputs: ["${vars.work}/training/${vars.genres}/teacher/model-last"]

  - name: label
    help: "Have the teacher annotate the excerpts."
    script:
      - "python scripts/unquote.py scripts/label.py '${vars.work}/training/${vars.genres}/teacher/model-last' '${vars.work}/training/text' '${vars.work}/training/${vars.genres}/silver' '${vars.work}/training/states' --files ${vars.silver_files}"

  - name: student
    help: "Train the parser on the pretrained encoder, with silver data, gold and raw text in turn."
    script:
      - "python scripts/unquote.py scripts/distil.py '${vars.work}/training/${vars.genres}/student' ${vars.student_mix} ${vars.student_steps} --start '${vars.work}/training/encoder' --raw '${vars.raw}' --silver '${vars.work}/training/${vars.genres}/silver' --teacher '${vars.work}/training/${vars.genres}/teacher/model-last' --corpus '${vars.work}/${vars.corpus}' --cache '${vars.work}/training/states' --gpu ${vars.gpu}"
    deps: ["configs/en.cfg", "${vars.work}/training/encoder", "${vars.work}/training/${vars.genres}/teacher/model-last"]
    outputs: ["${vars.work}/training/${vars.genres}/student"]

  - name: scorer
    help: "Train the coherence scorer anew on the student's finished encoder."
    script:
      - "python scripts/unquote.py scripts/scorer.py '${vars.work}/training/${vars.genres}/student' '${vars.raw}' '${vars.work}/training/${vars.genres}/finished' ${vars.scorer_options}"

  - name: bundle
    help: "Round the weights, and put the student in the package as vars.model."
    script:
      - "python scripts/unquote.py scripts/bundle.py '${vars.work}/training/${vars.genres}/finished' spacy_discsemi/models/${vars.model} --genres ${vars.genres} --name discsemi_${vars.model} --teacher"

  - name: bundle-trf
    help: "Put the teacher in the package as en_trf."
    script:
      - "python scripts/unquote.py scripts/bundle.py '${vars.work}/training/all/teacher/model-last' spacy_discsemi/models/en_trf --name discsemi_en_trf --teacher"

  - name: convert-xx
    help: "Join GUM, GCDT and PCC into one corpus. Needs the extra `transformers`."
    script:
      - "python scripts/unquote.py scripts/convert_multilingual.py '${vars.work}/${vars.corpus}' '${vars.work}/assets/disrpt' '${vars.work}/${vars.corpus}/xx'"
    deps: ["${vars.work}/assets/disrpt", "${vars.work}/${vars.corpus}/train-rough.spacy"]
    outputs: ["${vars.work}/${vars.corpus}/xx/all.spacy"]

  - name: parser-xx
    help: "Train the multilingual parser, round its weights, and give it its syntax head."
    script:
      - "python scripts/unquote.py -m spacy train configs/xx_trf.cfg -o '${vars.work}/training/xx/${vars.multilingual_name}' --gpu-id ${vars.gpu} --paths.train '${vars.work}/${vars.corpus}/xx/${vars.languages}.spacy' --paths.dev '${vars.work}/${vars.corpus}/dev.spacy' --paths.cache '${vars.work}/training/xx/states' --training.max_steps ${vars.multilingual_steps} --training.eval_frequency ${vars.multilingual_steps} ${vars.train_options}"
      - "python scripts/unquote.py scripts/bundle.py '${vars.work}/training/xx/${vars.multilingual_name}/model-last' '${vars.work}/training/xx/${vars.multilingual_name}/bundled' --name discsemi_xx_trf --bits 6"
      - "python scripts/unquote.py scripts/syntax.py '${vars.work}/training/xx/${vars.multilingual_name}/bundled' '${vars.work}/assets/gum' '${vars.work}/training/xx/${vars.multilingual_name}/bundled' --epochs 15"

  - name: bundle-xx
    help: "Put that parser in the package as xx_trf."
    script:
      - "python scripts/unquote.py -c 'import shutil, sys; shutil.copytree(*sys.argv[1:], dirs_exist_ok=True)' '${vars.work}/training/xx/xx_trf/bundled' spacy_discsemi/models/xx_trf"

  - name: syntax
    help: "Give the bundled pipeline vars.model its syntax head."
    script:
      - "python scripts/unquote.py scripts/syntax.py spacy_discsemi/models/${vars.model} '${vars.work}/assets/gum' spacy_discsemi/models/${vars.model} --genres ${vars.genres} ${vars.syntax_options}"

  - name: causal
    help: "Give xx_trf its linear finder `causal`."
    script:
      - "python scripts/unquote.py scripts/causal_corpus.py '${vars.cnc}' '${vars.work}/assets/gum' '${vars.work}/${vars.corpus}/causal.jsonl'"
      - "python scripts/unquote.py scripts/causal_sentences.py '${vars.work}/${vars.corpus}/verbs.jsonl' '${vars.raw}/health.jsonl.gz' '${vars.raw}/wikipedia.jsonl.gz'"
      - "python scripts/unquote.py scripts/causal.py spacy_discsemi/models/xx_trf spacy_discsemi/models/xx_trf '${vars.work}/${vars.corpus}/causal.jsonl' '${vars.work}/${vars.corpus}/verbs.jsonl'"

  - name: cliques
    help: "Pretrain encoders of the paper's sizes: each kind of negative on a small and a large corpus."
    script:
      - "python scripts/unquote.py -m spacy train configs/coherence_paper.cfg -o '${vars.work}/training/cliques/topic-large' --paths.raw '${vars.raw}'"
      - "python scripts/unquote.py -m spacy train configs/coherence_paper.cfg -o '${vars.work}/training/cliques/topic-small' --paths.raw '${vars.raw}' --corpora.train.limit 1000 --training.max_steps 400 --training.eval_frequency 400"
      - "python scripts/unquote.py -m spacy train configs/coherence_paper.cfg -o '${vars.work}/training/cliques/order-large' --paths.raw '${vars.raw}' --components.discsemi_coherence.negatives '[\"order\"]'"
      - "python scripts/unquote.py -m spacy train configs/coherence_paper.cfg -o '${vars.work}/training/cliques/order-small' --paths.raw '${vars.raw}' --components.discsemi_coherence.negatives '[\"order\"]' --corpora.train.limit 1000 --training.max_steps 400 --training.eval_frequency 400"
      - "python scripts/unquote.py -m spacy train configs/coherence_paper.cfg -o '${vars.work}/training/cliques/topic-plain' --paths.raw '${vars.raw}' --components.discsemi_coherence.model.interactions false"
    deps: ["configs/coherence_paper.cfg"]
    outputs: ["${vars.work}/training/cliques"]

  - name: implicit
    help: "Tune them on implicit relations, and print the paper's tables."
    script:
      - "python scripts/unquote.py benchmarks/implicit.py '${vars.pdtb_train}' '${vars.pdtb_dev}' '${vars.work}/training/cliques'"

  - name: figures
    help: "Redo the experiments of Hernault et al. (2011) on GUM, and draw their three figures."
    script:
      - "python scripts/unquote.py benchmarks/structural.py '${vars.work}/assets/gum' '${vars.work}/metrics/structural' '--raw=${vars.raw}' --syntax '${vars.syntax}' ${vars.structural_options}"

  - name: try
    help: "Convert, train, bundle and evaluate on four tiny documents, in seconds."
    script:
      - "python scripts/unquote.py scripts/convert_gum.py assets/tiny/gum '${vars.work}/training/smoke'"
      - "python scripts/unquote.py -m spacy train configs/en.cfg -o '${vars.work}/training/smoke' --paths.train '${vars.work}/training/smoke/train.spacy' --paths.dev '${vars.work}/training/smoke/dev.spacy' --training.max_steps 120 --training.eval_frequency 120"
      - "python scripts/unquote.py scripts/bundle.py '${vars.work}/training/smoke/model-last' '${vars.work}/training/smoke/bundled'"
      - "python scripts/unquote.py benchmarks/parsing.py '${vars.work}/training/smoke/train.spacy' --model '${vars.work}/training/smoke/bundled' --details"
