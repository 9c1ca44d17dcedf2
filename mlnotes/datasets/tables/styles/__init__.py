"""How a column writes its tags.

`learning` finds its `style` from the cells, as `lists` in brackets, as `plain`
text with `separators`, or as `vectors`. `writer` adds tags in that style.
"""
