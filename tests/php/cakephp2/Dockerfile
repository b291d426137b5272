FROM debian:bullseye-slim
RUN sed -i '/bullseye-security\|bullseye-updates/d' /etc/apt/sources.list && apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends --allow-downgrades \
        perl-base/bullseye php7.4-cgi php7.4-cli cakephp
