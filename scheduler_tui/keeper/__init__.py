"""The process that parents jobs, and the files through which a loop reads its work.

A loop uses `client`, `job`, `journal`, `output` and `processes`. The other modules run inside the
keeper, whose memory is a target: they import only what is built into the interpreter, so no
`typing`, `json`, `enum` or `contextlib`, and they do so at the start, so that an upgrade on disk
cannot reach a keeper that is running. `launch/order.py` lists those that make up the launcher.
"""
