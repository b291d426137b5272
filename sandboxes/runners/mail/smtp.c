/* Leads a connection to a mail server, on any host, to a `sendmail -bs` of its own on the sandbox's loopback. */
#include "mail.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From the range for documentation, so that nothing else answers there. The first is a mail server on any port. */
#define NAMED_FOR_SMTP "192.0.2.25"
#define UNKNOWN_HOST "192.0.2.1"
static const unsigned char NAMED_FOR_SMTP_BYTES[4] = {192, 0, 2, 25}, SERVER_BYTES[4] = {127, 0, 25, 25};
enum { MOST_DESCRIPTORS = 4096 };

typedef union { struct sockaddr any; struct sockaddr_in v4; struct sockaddr_in6 v6; } Address;

static unsigned number_at(const char **text) {
    unsigned number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text) number = number * 10 + **text - '0';
    return number;
}

static bool is_smtp_port(unsigned port) {
    for (const char *at = getenv("MODERNIZE_SMTP_PORTS"); at && *at; at += *at != '\0')
        if (number_at(&at) == port) return true;
    return false;
}

static bool is_at(const Address *address, const unsigned char *bytes) {
    if (address->any.sa_family == AF_INET6) return !memcmp(address->v6.sin6_addr.s6_addr + 12, bytes, 4);
    return address->any.sa_family == AF_INET && !memcmp(&address->v4.sin_addr, bytes, 4);
}

bool is_smtp_connection(int fd) {
    Address peer;
    socklen_t size = sizeof peer;
    int before = errno;
    bool is_ours = !syscall(SYS_getpeername, fd, &peer, &size) && is_at(&peer, SERVER_BYTES);
    errno = before;
    return is_ours;
}

static long fork_plainly(void) { return syscall(SYS_clone, (long)SIGCHLD, 0L, 0L, 0L, 0L); }

/* As a grandchild, so that the code has no child that it does not know of. */
static void start_server(int listener) {
    long child = fork_plainly();
    if (child) {
        while (child > 0 && syscall(SYS_wait4, child, 0L, 0L, 0L) < 0 && errno == EINTR) continue;
        return;
    }
    if (!fork_plainly()) {
        long client = syscall(SYS_accept4, listener, 0L, 0L, 0L);
        for (long fd = 0; fd < 2; fd++) syscall(SYS_dup3, client, fd, 0L);
        for (long fd = 2; fd < MOST_DESCRIPTORS; fd++) syscall(SYS_close, fd);
        syscall(SYS_execve, SENDMAIL, (const char *[]){"sendmail", "-bs", 0}, (const char *[]){0});
    }
    syscall(SYS_exit_group, 0L);
}

static int connect_to_a_server(int fd, int family) {
    struct sockaddr_in v4 = {.sin_family = AF_INET};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_addr.s6_addr = {[10] = 255, 255}};
    memcpy(&v4.sin_addr, SERVER_BYTES, 4);
    memcpy(v6.sin6_addr.s6_addr + 12, SERVER_BYTES, 4);
    socklen_t size = sizeof v4;
    int listener = syscall(SYS_socket, AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), result = -1;
    if (listener < 0) return -1;
    if (!syscall(SYS_bind, listener, &v4, size) && !syscall(SYS_listen, listener, 1) &&
        !syscall(SYS_getsockname, listener, &v4, &size)) {
        v6.sin6_port = v4.sin_port;
        result = family == AF_INET ? syscall(SYS_connect, fd, &v4, size) : syscall(SYS_connect, fd, &v6, sizeof v6);
    }
    int problem = errno;
    if (!result || problem == EINPROGRESS) start_server(listener);
    syscall(SYS_close, listener);
    errno = problem;
    return result;
}

static bool is_stream(int fd) {
    int type;
    socklen_t size = sizeof type;
    return !syscall(SYS_getsockopt, fd, SOL_SOCKET, SO_TYPE, &type, &size) && type == SOCK_STREAM;
}

int connect(int fd, __CONST_SOCKADDR_ARG given, socklen_t size) {
    const Address *address = (const Address *)given.__sockaddr__;
    int family = address && size >= sizeof address->v4 ? address->any.sa_family : AF_UNSPEC;
    if (family == AF_INET || (family == AF_INET6 && size >= sizeof address->v6)) {
        unsigned port = __builtin_bswap16(address->v4.sin_port); /* Both families have it in the same place. */
        if ((is_smtp_port(port) || is_at(address, NAMED_FOR_SMTP_BYTES)) && is_stream(fd))
            return connect_to_a_server(fd, family);
    }
    return dlsym ? NEXT(connect)(fd, given, size) : syscall(SYS_connect, fd, address, size);
}

/* PHP, Node and Java name no port here, so their other connections fail only in connect(). */
int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints, struct addrinfo **found) {
    if (!dlsym) return EAI_FAIL;
    bool is_for_a_stream = host && hints && hints->ai_socktype == SOCK_STREAM;
    if (!is_for_a_stream || hints->ai_flags & (AI_NUMERICHOST | AI_PASSIVE))
        return NEXT(getaddrinfo)(host, service, hints, found);
    struct addrinfo plain = {.ai_family = hints->ai_family, .ai_socktype = SOCK_STREAM};
    if (strcasestr(host, "smtp")) return NEXT(getaddrinfo)(NAMED_FOR_SMTP, service, &plain, found);
    int problem = NEXT(getaddrinfo)(host, service, hints, found);
    const char *digits = service;
    if (!problem || (service && !is_smtp_port(number_at(&digits)))) return problem;
    return NEXT(getaddrinfo)(UNKNOWN_HOST, service, &plain, found) ? problem : 0;
}
