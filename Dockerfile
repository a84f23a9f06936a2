FROM node:26-slim AS frontend
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --no-audit --no-fund
COPY scripts/bundle.ts scripts/
COPY static static/
RUN node scripts/bundle.ts

FROM python:3.14-slim AS build
RUN pip install --no-cache-dir uv==0.14.1
ENV UV_PROJECT_ENVIRONMENT=/opt/glassnet UV_COMPILE_BYTECODE=1 GLASSNET_SKIP_FRONTEND_BUILD=1
WORKDIR /source
# Dependencies first, so that a change to the code does not fetch them again.
COPY .python-version pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --extra cluster --no-install-project
COPY . .
COPY --from=frontend /source/static/dist /source/static/dist
COPY --from=frontend /source/node_modules/pyodide /source/node_modules/pyodide
RUN python scripts/build_runtime.py --required && uv sync --frozen --no-dev --extra cluster --no-editable

FROM python:3.14-slim
RUN useradd --uid 1000 --create-home glassnet && mkdir /data && chown glassnet /data
COPY --from=build /opt/glassnet /opt/glassnet
ENV PATH=/opt/glassnet/bin:$PATH GLASSNET_HOST=0.0.0.0 GLASSNET_PORT=8000 GLASSNET_DATA_DIR=/data
USER 1000
VOLUME /data
EXPOSE 8000
# No proxy: Docker hands a school's proxy settings to every container.
HEALTHCHECK --start-period=30s CMD ["python", "-c", \
    "import os, urllib.request; os.environ['no_proxy'] = '*'; urllib.request.urlopen(f'http://127.0.0.1:{os.environ[\"GLASSNET_PORT\"]}/healthz')"]
ENTRYPOINT ["glassnet", "--no-browser"]
