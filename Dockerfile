FROM python:3.11-slim

COPY . /src
RUN pip install --no-cache-dir -c /src/constraints.txt /src \
    && rm -r /src \
    && useradd --uid 10001 --create-home tagrec \
    && install -d -o tagrec -g tagrec -m 700 /data

ENV TAGREC_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["tagrec"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
