"""Sequential minimal optimization, by hand in NumPy.

Read `pair` (the update), `rules` (which pair) and `textbook` (the loop) first. They are the whole
method. `solver` and the modules that it names make the same update fast on large problems.

Throughout, β = yα. Both label cases then become one box, lower ≤ β ≤ upper, the equality becomes
Σβ = 0, and the dual is: maximise y·β − ½βᵀKβ. Its gradient y − Kβ is b − E in Platt's notation.
"""
