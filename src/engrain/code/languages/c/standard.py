"""Names that belong to the platform, whatever a project calls its own files and functions."""

_HEADERS = """assert complex ctype dirent dlfcn elf endian err errno fcntl features fenv float
    fnmatch getopt glob grp iconv inttypes io langinfo libgen limits link locale malloc math memory
    netdb paths poll process pthread pwd regex sched search semaphore setjmp signal spawn stdalign
    stdarg stdatomic stdbool stddef stdint stdio stdlib string strings syslog termios threads time
    uchar unistd utime wchar wctype windows winsock2"""
_FUNCTIONS = """abort abs accept access assert atexit atof atoi atol bind bsearch calloc ceil chdir
    clock close connect cos dup dup2 error exit exp fabs fclose fcntl fflush fgetc fgets floor fopen
    fork fprintf fputc fputs fread free fseek fstat ftell fwrite getc getchar getenv getline getpid
    ioctl isalnum isalpha isdigit isspace kill link listen log lseek malloc memchr memcmp memcpy
    memmove memset mkdir mmap munmap open perror pipe poll pow printf putc putchar puts qsort raise
    rand read realloc recv remove rename rmdir round select send setenv signal sin sleep snprintf
    socket sprintf sqrt sscanf stat strcasecmp strcat strchr strcmp strcpy strdup strerror strlen
    strncasecmp strncat strncmp strncpy strndup strnlen strrchr strstr strtod strtok strtol strtoul
    system time tolower toupper unlink vfprintf vprintf vsnprintf wait write"""

HEADERS = frozenset(f"{name}.h" for name in _HEADERS.split())
HEADER_FOLDERS = ("arpa/", "asm/", "bits/", "linux/", "mach/", "netinet/", "sys/")
FUNCTIONS = frozenset(_FUNCTIONS.split())
