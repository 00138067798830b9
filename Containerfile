# Any image with Python 3.11 or later and venv will do as the base.
ARG BASE=python:3.13-slim
FROM ${BASE}

# Optional parts, as in --build-arg EXTRAS=postgres,serve.
ARG EXTRAS=
COPY pyproject.toml constraints.txt README.md /tmp/source/
COPY scheduler_tui /tmp/source/scheduler_tui
COPY docs/scheduler.1 /tmp/source/docs/
COPY screens /tmp/source/screens
COPY storage /tmp/source/storage
RUN python3 -m venv /opt/scheduler \
    && /opt/scheduler/bin/pip install --no-cache-dir -c /tmp/source/constraints.txt \
        "/tmp/source${EXTRAS:+[$EXTRAS]}" \
    && ln -s /opt/scheduler/bin/scheduler /usr/local/bin/scheduler \
    && rm -r /tmp/source \
    && mkdir -m 1777 /data

# Any --user can make its store in /data.
ENV SCHEDULER_HOME=/data/scheduler
VOLUME /data
USER 65534:65534
ENTRYPOINT ["scheduler"]
CMD ["daemon"]
