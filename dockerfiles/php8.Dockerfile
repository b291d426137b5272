# PHP 8.2, with the extensions that CakePHP 4 and the three database engines need.
FROM debian:bookworm-slim
COPY ca.crt apt-install.sh /setup/
RUN sh /setup/apt-install.sh php8.2-cli php8.2-cgi php8.2-opcache php8.2-bcmath php8.2-intl php8.2-mbstring \
    php8.2-mysql php8.2-pgsql php8.2-sqlite3 php8.2-xml composer unzip
# Those of a side's other extensions.
ARG PACKAGES
RUN if [ -n "$PACKAGES" ]; then sh /setup/apt-install.sh $PACKAGES; fi
