"""The workbench: VerbLearn's six windows in a browser (Bailey 1997, Appendix A.2).

Only `server`, `api`, `guard` and `routes` know of HTTP. The rest are plain functions of a `bench.Bench`.
"""
