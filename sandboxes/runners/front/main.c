/* Usage: front ENGINE PORT SERVER-SOCKET, in the database's folder. It listens on the port and on `front.socket`.
 * Each connection has a thread for either direction, so that neither waits for the other. */
#include "front.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

enum { LONGEST_NOTE = 400, MOST_NOTE_BYTES = 4096, MOST_WRITTEN_BYTES = 1 << 20, STACK_BYTES = 256 * 1024 };

static bool is_mysql;
static struct sockaddr_un server_address = {.sun_family = AF_UNIX};
static pthread_attr_t small_stack;
static int written;

static void die(const char *doing) {
    perror(doing);
    _exit(1);
}

bool read_all(int fd, void *into, size_t size) {
    for (ssize_t count; size; size -= count, into = (char *)into + count)
        if ((count = read(fd, into, size)) <= 0) return false;
    return true;
}

bool write_all(int fd, const void *from, size_t size) {
    for (ssize_t count; size; size -= count, from = (const char *)from + count)
        if ((count = write(fd, from, size)) <= 0) return false;
    return true;
}

void append(Bytes *bytes, const void *data, size_t size) {
    if (!(bytes->data = realloc(bytes->data, bytes->size + size + 1))) die("the database's front");
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
}

void relay(int from, int to, void (*look)(const unsigned char *, size_t)) {
    unsigned char piece[65536];
    for (ssize_t size; (size = read(from, piece, sizeof piece)) > 0;) {
        if (look) look(piece, size);
        if (!write_all(to, piece, size)) return;
    }
}

void note(const char *kind, const void *text, size_t size) {
    unsigned char line[LONGEST_NOTE + 1];
    if (size > LONGEST_NOTE) size = LONGEST_NOTE;
    memcpy(line, text, size);
    for (size_t i = 0; i < size; i++) line[i] = line[i] < ' ' ? ' ' : line[i];
    line[size] = '\n';
    int fd = open(kind, O_WRONLY | O_APPEND | O_CREAT, 0644);
    if (lseek(fd, 0, SEEK_END) < MOST_NOTE_BYTES) write_all(fd, line, size + 1);
    close(fd);
}

/* A front that cannot tell of a change must not let it through. */
void note_written(const void *statement, size_t size) {
    struct iovec parts[] = {{(void *)statement, size}, {"\n", 1}};
    off_t so_far = lseek(written, 0, SEEK_END);
    if (so_far > MOST_WRITTEN_BYTES) return; /* At this size, the host takes every table to have changed. */
    if (size > MOST_WRITTEN_BYTES) parts[0].iov_len = MOST_WRITTEN_BYTES;
    if (writev(written, parts, 2) != (ssize_t)parts[0].iov_len + 1) die("noting a statement");
}

void note_anything_written(void) {
    note_written("EXECUTE", strlen("EXECUTE"));
}

void lead_to_the_database(const char *asked, size_t size, char name[NAME_BYTES]) {
    int fd = open("name", O_RDONLY);
    ssize_t length = read(fd, name, NAME_BYTES - 1);
    close(fd);
    name[length > 0 ? length : 0] = '\0';
    if (size != strlen(name) || memcmp(asked, name, size)) note("asked", asked, size);
}

static void *pass_replies(void *given) {
    Link *link = given;
    relay(link->server, link->client, is_mysql ? mysql_look_at_reply : postgresql_look_at_reply);
    shutdown(link->client, SHUT_RDWR);
    return NULL;
}

static void *serve(void *client) {
    Link link = {(intptr_t)client, socket(AF_UNIX, SOCK_STREAM, 0)};
    pthread_t replies;
    if (!connect(link.server, (struct sockaddr *)&server_address, sizeof server_address) &&
        !pthread_create(&replies, &small_stack, pass_replies, &link)) {
        (is_mysql ? mysql_requests : postgresql_requests)(link);
        shutdown(link.server, SHUT_WR);
        pthread_join(replies, NULL);
    }
    close(link.client);
    close(link.server);
    return NULL;
}

static struct pollfd listen_at(const void *address, socklen_t size) {
    int fd = socket(((const struct sockaddr *)address)->sa_family, SOCK_STREAM, 0), on = 1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on); /* Connections inherit it. */
    if (bind(fd, address, size) || listen(fd, 128)) die("listening for the database");
    return (struct pollfd){fd, POLLIN, 0};
}

int main(int count, char **words) {
    if (count != 4) return 2;
    is_mysql = !strcmp(words[1], "mysql");
    snprintf(server_address.sun_path, sizeof server_address.sun_path, "%s", words[3]);
    signal(SIGPIPE, SIG_IGN);
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, STACK_BYTES);
    if ((written = open("written", O_WRONLY | O_APPEND | O_CREAT, 0644)) < 0) die("noting statements");
    struct sockaddr_in port = {AF_INET, htons(atoi(words[2])), {htonl(INADDR_LOOPBACK)}, {0}};
    struct sockaddr_un path = {AF_UNIX, "front.socket"};
    struct pollfd listeners[] = {listen_at(&port, sizeof port), listen_at(&path, sizeof path)};
    while (poll(listeners, 2, -1) >= 0 || errno == EINTR) {
        for (int i = 0; i < 2; i++) {
            intptr_t client = listeners[i].revents ? accept(listeners[i].fd, NULL, NULL) : -1;
            pthread_t thread;
            if (client < 0) continue;
            if (pthread_create(&thread, &small_stack, serve, (void *)client)) close(client);
            else pthread_detach(thread);
        }
    }
    die("waiting for connections");
}
