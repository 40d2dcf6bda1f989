# The functions' three images. FLAVOUR is light (no torch), cpu or cuda; each function sets its own command.
FROM public.ecr.aws/docker/library/python:3.15-slim-trixie
ARG FLAVOUR=light
WORKDIR /var/task
ENV HOME=/tmp HF_HOME=/tmp/huggingface XDG_CACHE_HOME=/var/task/cache

COPY functions/requirements/$FLAVOUR.txt requirements.txt
RUN python -m pip install --quiet --no-cache-dir --no-deps --requirement requirements.txt

COPY shared/deepconvart deepconvart
# A style is learnt on the site's sample photos.
COPY frontend/pictures deepconvart_site/pictures
# A post's page is this one, with its title and link preview.
COPY frontend/gallery.html deepconvart_site/gallery.html
COPY functions functions
# Lambda's user can write only to /tmp, so the usual backbones and bytecode are baked in, readable by all.
RUN [ "$FLAVOUR" = light ] || python -c "from deepconvart.runtime.weights import load_weights; load_weights('vgg'); load_weights('ustyle')"
RUN python -m compileall -q -f --invalidation-mode unchecked-hash . && chmod -R a+rX .

ENTRYPOINT ["python", "-m", "awslambdaric"]
