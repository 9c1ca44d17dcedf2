format: jb-book
root: book/index
parts:
  - caption: Before you start
    chapters:
      - file: book/notation
  - caption: Foundations
    numbered: 2
    chapters:
      - file: book/01-labels
      - file: book/02-proximal-maps
      - file: book/03-augmented-lagrangians
  - caption: Low-rank label correlations
    numbered: 2
    chapters:
      - file: book/04-mllrc-model
      - file: book/05-mllrc-ialm
      - file: book/06-mllrc-reduced
  - caption: Weak labels
    numbered: 2
    chapters:
      - file: book/07-graph-cuts
      - file: book/08-alignment-smo
      - file: book/09-positive-unlabelled
      - file: book/10-completion
  - caption: Research companion
    numbered: 2
    chapters:
      - file: book/11-reproducing-mllrc
      - file: book/12-reproducing-well
      - file: book/13-errata
      - file: book/14-speed-and-scale
      - file: book/15-your-own-data
  - caption: Appendix
    chapters:
      - file: book/assignments
      - file: book/instructors
      - file: book/api
      - file: book/glossary
      - file: book/bibliography
