"""The learning loop and its parts.

    samples -> mapper -> outputs -> criterion  -> forces -> back into the mapper
    linear     mappers   readouts   objectives    loop      optimisers

`training` runs the loop over a data set, from the first weights of `starts` and `restarts`; `histograms`
ranks those cheaply. `particles`, `warping`, `memberships` and `competition` each hold one more mapper with
what only it needs. `estimators` puts the loop behind scikit-learn's interface.
"""
