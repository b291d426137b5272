/* Stands in for sendmail, and with -bs for an SMTP server on its standard streams. It delivers nothing.
 * Each message goes to the spool as "SIZE SIZE\n", sendmail's arguments with a NUL after each, and its text. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>
#include <unistd.h>

#define SPOOL "/tmp/.modernize-mail"

typedef struct { char *data; size_t size, room; } Text;

static void add(Text *text, const char *data, size_t size) {
    if (text->size + size > text->room && !(text->data = realloc(text->data, text->room = 2 * (text->size + size))))
        exit(EX_OSERR);
    if (size) memcpy(text->data + text->size, data, size);
    text->size += size;
}

static void add_word(Text *words, const char *word) { add(words, word, strlen(word) + 1); }

/* In one write, so that two senders do not mix their messages. */
static bool spool(const Text *words, const Text *message) {
    char sizes[48];
    Text record = {0};
    add(&record, sizes, snprintf(sizes, sizeof sizes, "%zu %zu\n", words->size, message->size));
    add(&record, words->data, words->size);
    add(&record, message->data, message->size);
    int fd = open(SPOOL, O_WRONLY | O_APPEND | O_CREAT, 0600);
    bool is_written = fd >= 0 && write(fd, record.data, record.size) == (ssize_t)record.size;
    close(fd);
    free(record.data);
    return is_written;
}

static char *line;
static size_t line_room;

static ssize_t read_line(void) { return getline(&line, &line_room, stdin); }
static bool is_command(const char *name) { return !strncasecmp(line, name, strlen(name)); }
static void answer(const char *text) { dprintf(STDOUT_FILENO, "%s\r\n", text); }

static char *address_after(const char *command) {
    char *start = line + strlen(command);
    start += strspn(start, " ");
    bool has_brackets = *start == '<';
    start += has_brackets;
    start[strcspn(start, has_brackets ? ">\r\n" : " \r\n")] = '\0';
    return start;
}

static bool read_message(Text *message) {
    for (ssize_t size; (size = read_line()) > 0;) {
        if (!strcmp(line, ".\r\n") || !strcmp(line, ".\n")) return true;
        add(message, line + (*line == '.'), size - (*line == '.'));
    }
    return false;
}

/* Any name and password will do. */
static void authenticate(void) {
    static const char *const QUESTIONS[] = {"334 VXNlcm5hbWU6", "334 UGFzc3dvcmQ6"};
    char method[32] = "", first[2];
    bool has_first = sscanf(line, "%*s %31s %1s", method, first) == 2, is_login = !strcasecmp(method, "LOGIN");
    for (int asked = has_first; asked < 1 + is_login; asked++) {
        answer(is_login ? QUESTIONS[asked] : "334 ");
        read_line();
    }
    answer("235 Accepted");
}

static void serve_smtp(void) {
    Text envelope = {0}, message = {0};
    bool has_recipient = false;
    answer("220 localhost ESMTP");
    while (read_line() > 0 && !is_command("QUIT")) {
        if (is_command("EHLO")) {
            answer("250-localhost\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n250-STARTTLS\r\n250 AUTH LOGIN PLAIN");
        } else if (is_command("STARTTLS")) {
            answer("220 Go ahead"); /* mail/tls.c has the client go on in plain text. */
        } else if (is_command("AUTH")) {
            authenticate();
        } else if (is_command("MAIL FROM:")) {
            envelope.size = has_recipient = 0;
            const char *words[] = {"-i", "-f", address_after("MAIL FROM:"), "--"};
            for (size_t i = 0; i < sizeof words / sizeof *words; i++) add_word(&envelope, words[i]);
            answer("250 OK");
        } else if (is_command("RCPT TO:") && envelope.size) {
            add_word(&envelope, address_after("RCPT TO:"));
            has_recipient = true;
            answer("250 OK");
        } else if (is_command("DATA") && has_recipient) {
            answer("354 Go ahead");
            message.size = 0;
            if (!read_message(&message)) return;
            answer(spool(&envelope, &message) ? "250 OK" : "452 No room");
            envelope.size = has_recipient = 0;
        } else if (is_command("RSET") || is_command("HELO")) {
            envelope.size = has_recipient = 0;
            answer("250 OK");
        } else {
            answer(is_command("NOOP") ? "250 OK" : "503 Not now");
        }
    }
    answer("221 Bye");
}

int main(int argc, char **argv) {
    Text words = {0}, message = {0};
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "-bs")) return serve_smtp(), 0;
        add_word(&words, argv[i]);
    }
    for (ssize_t size; (size = read_line()) > 0;) add(&message, line, size);
    return spool(&words, &message) ? 0 : EX_IOERR;
}
