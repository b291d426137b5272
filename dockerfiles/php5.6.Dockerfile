# PHP 5.6.40 as Docker Hub has it, moved onto Debian 12. Its own Debian is archived, so nothing can be installed there.
FROM php:5.6.40-cli AS hub
RUN mkdir /libraries \
    && ldd /usr/local/bin/php /usr/local/bin/php-cgi | awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | sort -u \
    | grep -vE '/lib(c|m|dl|rt|pthread|resolv)\.so' | xargs cp -L -t /libraries

FROM debian:bookworm-slim
COPY ca.crt apt-install.sh /setup/
RUN sh /setup/apt-install.sh autoconf gcc libc6-dev make pkg-config xz-utils \
    libfreetype-dev libjpeg-dev libmcrypt-dev libpng-dev libpq-dev zlib1g-dev
COPY --from=hub /usr/local /usr/local
COPY --from=hub /usr/src/php.tar.xz /usr/src/
# The libraries that PHP was linked with. They come last, since those of the extensions need Debian 12's where both have one.
COPY --from=hub /libraries /opt/php-libraries
RUN echo /opt/php-libraries >/etc/ld.so.conf.d/zz-php.conf && ldconfig && php --version
ENV PHP_INI_DIR=/usr/local/etc/php PHP_CFLAGS="-O1 -fcommon -w"
# gd asks for a script that FreeType no longer has.
RUN printf '#!/bin/sh\nexec pkg-config freetype2 "$@"\n' >/usr/local/bin/freetype-config \
    && chmod +x /usr/local/bin/freetype-config \
    && docker-php-ext-configure gd --with-freetype-dir --with-jpeg-dir --with-png-dir \
    && docker-php-ext-install -j"$(nproc)" gd mcrypt mysql mysqli pdo_mysql pdo_pgsql pgsql
ARG PACKAGES
ARG EXTENSIONS
RUN if [ -n "$PACKAGES" ]; then sh /setup/apt-install.sh $PACKAGES; fi \
    && if [ -n "$EXTENSIONS" ]; then docker-php-ext-install -j"$(nproc)" $EXTENSIONS; fi
