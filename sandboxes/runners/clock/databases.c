/* Leads an application's own database address to the sandbox's server: any host, and the usual sockets and ports.
 * The files under /database-scripts/leads say which. Every connection stays on the sandbox's loopback. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define NEXT_LIBRARY ((void *)-1L)
#define LEADS "/database-scripts/leads/"
/* What every unknown host resolves to. Only the database answers there. */
#define STAND_IN "127.3.3.6"
enum { STAND_IN_ADDRESS = 0x7f030306, MYSQL_PORT = 3306, POSTGRESQL_PORT = 5432 };
extern void *dlsym(void *, const char *) __attribute__((weak));

static bool exists(const char *path) {
    int before = errno;
    bool found = !syscall(SYS_faccessat, AT_FDCWD, path, F_OK);
    errno = before;
    return found;
}

static int servers_port(void) {
    return exists(LEADS "mysql") ? MYSQL_PORT : exists(LEADS "postgresql") ? POSTGRESQL_PORT : 0;
}

static bool leads_to_the_server(unsigned port) {
    char path[] = LEADS "00000";
    for (char *digit = path + sizeof path - 2; *digit == '0' && port; port /= 10) *digit-- += port % 10;
    return exists(path);
}

static bool holds(const char *text, size_t size, const char *part) {
    for (size_t start = 0; start < size && text[start]; start++) {
        size_t length = 0;
        while (part[length] && start + length < size && text[start + length] == part[length]) length++;
        if (!part[length]) return true;
    }
    return false;
}

/* An application may catch the error and print a page of its own. The engine looks for this line. */
static void tell_of_no_server(int port) {
    static const char mysql[] = "modernize: this side has no MySQL server to connect to\n";
    static const char postgresql[] = "modernize: this side has no PostgreSQL server to connect to\n";
    int before = errno;
    if (port == MYSQL_PORT) syscall(SYS_write, 2, mysql, sizeof mysql - 1);
    if (port == POSTGRESQL_PORT) syscall(SYS_write, 2, postgresql, sizeof postgresql - 1);
    errno = before;
}

static int really_connect(int fd, const void *address, socklen_t size) {
    static int (*next)(int, const void *, socklen_t);
    if (!next && dlsym) next = dlsym(NEXT_LIBRARY, "connect");
    return next ? next(fd, address, size) : syscall(SYS_connect, fd, address, size);
}

static int connect_by_path(int fd, const struct sockaddr_un *address, socklen_t size) {
    static const struct sockaddr_un front = {AF_UNIX, "/database/front.socket"};
    const char *path = address->sun_path;
    size_t length = size - sizeof address->sun_family;
    int result = really_connect(fd, address, size);
    if (!result || (errno != ENOENT && errno != EACCES)) return result;
    bool is_mysql = holds(path, length, "mysql") || holds(path, length, "maria") || holds(path, length, "cloudsql");
    int wanted = holds(path, length, ".s.PGSQL.") ? POSTGRESQL_PORT : is_mysql ? MYSQL_PORT : 0;
    if (wanted && wanted == servers_port()) return really_connect(fd, &front, sizeof front);
    tell_of_no_server(wanted);
    return result;
}

static int connect_by_port(int fd, const struct sockaddr_in *address, socklen_t size) {
    unsigned port = __builtin_bswap16(address->sin_port); /* Both families have it in the same place. */
    bool is_v4 = address->sin_family == AF_INET;
    if (leads_to_the_server(port)) {
        uint16_t own = __builtin_bswap16(servers_port());
        struct sockaddr_in v4 = {AF_INET, own, {__builtin_bswap32(INADDR_LOOPBACK)}, {0}};
        struct sockaddr_in6 v6 = {AF_INET6, own, 0, {{{[10] = 255, 255, 127, 0, 0, 1}}}, 0};
        return is_v4 ? really_connect(fd, &v4, sizeof v4) : really_connect(fd, &v6, sizeof v6);
    }
    tell_of_no_server(port);
    if (is_v4 && address->sin_addr.s_addr == __builtin_bswap32(STAND_IN_ADDRESS)) return errno = ENETUNREACH, -1;
    return really_connect(fd, address, size);
}

int connect(int fd, __CONST_SOCKADDR_ARG given, socklen_t size) {
    const struct sockaddr *address = given.__sockaddr__;
    int family = address && size > sizeof address->sa_family ? address->sa_family : AF_UNSPEC;
    if (family == AF_UNIX) return connect_by_path(fd, (const void *)address, size);
    if ((family == AF_INET || family == AF_INET6) && size >= sizeof(struct sockaddr_in))
        return connect_by_port(fd, (const void *)address, size);
    return really_connect(fd, address, size);
}

/* PHP names no port here, so its other connections fail only in connect(). */
int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints, struct addrinfo **found) {
    static int (*next)(const char *, const char *, const struct addrinfo *, struct addrinfo **);
    if (!next && !(dlsym && (next = dlsym(NEXT_LIBRARY, "getaddrinfo")))) return EAI_FAIL;
    int problem = next(host, service, hints, found);
    if (!problem || !host || !*host || (hints && hints->ai_flags & (AI_NUMERICHOST | AI_PASSIVE))) return problem;
    unsigned port = 0;
    for (const char *digit = service; digit && *digit >= '0' && *digit <= '9'; digit++) port = port * 10 + *digit - '0';
    if (service && *service != '0' ? !leads_to_the_server(port) : !servers_port()) return tell_of_no_server(port), problem;
    struct addrinfo plain = {.ai_family = hints ? hints->ai_family : AF_INET};
    if (hints) plain.ai_socktype = hints->ai_socktype, plain.ai_protocol = hints->ai_protocol;
    return next(STAND_IN, service, &plain, found) ? problem : 0;
}
