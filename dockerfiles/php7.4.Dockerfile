# PHP 7.4.33, with the extensions that CakePHP 4 and the three database engines need.
FROM debian:bullseye-slim
# Bullseye has left support. Its security suite is gone, and its main suite will move to an archive.
ARG BULLSEYE_MIRROR
RUN sed -i '/bullseye-security\|bullseye-updates/d' /etc/apt/sources.list \
    && if [ -n "$BULLSEYE_MIRROR" ]; then echo "deb $BULLSEYE_MIRROR bullseye main" >/etc/apt/sources.list; fi
# The base may hold packages of that suite, beside which the main suite's do not install. They give way.
RUN printf 'Package: *\nPin: release n=bullseye\nPin-Priority: 1001\n' >/etc/apt/preferences.d/main-suite \
    && echo 'APT::Get::allow-downgrades "true";' >/etc/apt/apt.conf.d/50downgrades
COPY ca.crt apt-install.sh /setup/
RUN sh /setup/apt-install.sh php7.4-cli php7.4-cgi php7.4-opcache php7.4-bcmath php7.4-intl php7.4-mbstring \
    php7.4-mysql php7.4-pgsql php7.4-sqlite3 php7.4-xml composer unzip perl-base tzdata
# Those of a side's other extensions.
ARG PACKAGES
RUN if [ -n "$PACKAGES" ]; then sh /setup/apt-install.sh $PACKAGES; fi
