/* Our mail server has no certificate that a client would trust. So on a connection to it, and on no other, OpenSSL's
 * handshake succeeds at once and the text passes as it is. */
#include "mail.h"

#include <errno.h>
#include <poll.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { LOADED_ALREADY = 0x5, ASCII_TEXT = 0x1001, LONGEST_WAIT_SECONDS = 30 }; /* RTLD_LAZY | RTLD_NOLOAD, MBSTRING_ASC */
extern void *dlopen(const char *, int) __attribute__((weak));
extern int dlclose(void *) __attribute__((weak));

/* Python loads OpenSSL with a module, where a search of the next libraries does not look. */
static void *from_openssl(const char *name) {
    static const char *const LIBRARIES[] = {
        "libssl.so.3", "libssl.so.1.1", "libssl.so.1.0.2", "libssl.so.1.0.0", "libssl.so.10", "libssl.so.4", NULL,
    };
    void *found = dlsym(NEXT_LIBRARY, name);
    for (const char *const *each = LIBRARIES; !found && *each; each++) {
        void *library = dlopen(*each, LOADED_ALREADY);
        if (library) found = dlsym(library, name), dlclose(library);
    }
    return found;
}

#define OPENSSL(type, name, ...) ((type(*)(__VA_ARGS__))from_openssl(name))

/* Negative for a connection to anything else. */
static int smtp_descriptor(void *ssl) {
    int fd = OPENSSL(int, "SSL_get_fd", void *)(ssl);
    return fd >= 0 && is_smtp_connection(fd) ? fd : -1;
}

/* It waits even where the socket does not, since only OpenSSL can ask its caller to try again. */
static long transfer(long call, int fd, const void *data, size_t size, int flags) {
    struct pollfd ready = {fd, call == SYS_sendto ? POLLOUT : POLLIN, 0};
    struct timespec longest = {LONGEST_WAIT_SECONDS, 0};
    for (;;) {
        long count = syscall(call, fd, data, size, flags | MSG_NOSIGNAL, 0L, 0L);
        if (count >= 0 || (errno != EAGAIN && errno != EINTR)) return count;
        if (!syscall(SYS_ppoll, &ready, 1L, &longest, 0L, 0L)) return 0;
    }
}

#define SUCCEEDS(name) \
    int name(void *ssl) { return smtp_descriptor(ssl) >= 0 ? 1 : OPENSSL(int, #name, void *)(ssl); }
SUCCEEDS(SSL_connect)
SUCCEEDS(SSL_do_handshake)
SUCCEEDS(SSL_shutdown)

#define PASSES(name, call, flags) \
    int name(void *ssl, void *data, int size) { \
        int fd = smtp_descriptor(ssl); \
        if (fd >= 0) return transfer(call, fd, data, size, flags); \
        return OPENSSL(int, #name, void *, void *, int)(ssl, data, size); \
    } \
    int name##_ex(void *ssl, void *data, size_t size, size_t *done) { \
        int fd = smtp_descriptor(ssl); \
        if (fd < 0) return OPENSSL(int, #name "_ex", void *, void *, size_t, size_t *)(ssl, data, size, done); \
        long count = transfer(call, fd, data, size, flags); \
        return (*done = count > 0 ? count : 0) > 0; \
    }
PASSES(SSL_read, SYS_recvfrom, 0)
PASSES(SSL_peek, SYS_recvfrom, MSG_PEEK)
PASSES(SSL_write, SYS_sendto, 0)

/* PHP checks the certificate's name itself, so it gets one for the host that it asked for. */
static void *certificate_for(void *ssl) {
    const char *host = OPENSSL(const char *, "SSL_get_servername", void *, int)(ssl, 0);
    void *certificate = OPENSSL(void *, "X509_new", void)();
    void *subject = OPENSSL(void *, "X509_get_subject_name", void *)(certificate);
    OPENSSL(int, "X509_NAME_add_entry_by_txt", void *, const char *, int, const char *, int, int, int)
    (subject, "CN", ASCII_TEXT, host ? host : "localhost", -1, -1, 0);
    return certificate;
}

#define CERTIFIES(name) \
    void *name(void *ssl) { return smtp_descriptor(ssl) >= 0 ? certificate_for(ssl) : OPENSSL(void *, #name, void *)(ssl); }
CERTIFIES(SSL_get_peer_certificate)
CERTIFIES(SSL_get1_peer_certificate)
