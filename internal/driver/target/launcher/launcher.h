/* What the launcher and the table of one program share. */
#ifndef MRBAOT_LAUNCHER_H
#define MRBAOT_LAUNCHER_H

#include <stddef.h>

struct mrb_state;
typedef void launcher_step(struct mrb_state *mrb);

/* A compiled script's generated entry. It is given the top level's proc, and returns the one to run. */
struct RProc;
typedef struct RProc *launcher_preparation(struct mrb_state *mrb, struct RProc *top);

struct launcher_gem {
  const char *name;
  const char *feature; /* for PicoRuby's require, if the VM's own list lacks the gem */
  launcher_step *load, *unload;
};

struct launcher_script {
  const char *name;
  const unsigned char *code;
  size_t size;
};

/* The table defines these. */
extern const struct launcher_gem launcher_gems[];           /* in load order, up to an entry with no name */
extern const struct launcher_script launcher_script;        /* without code, the command line names the script */
extern launcher_step *const launcher_before_script;         /* may be NULL */
extern launcher_step *const launcher_after_script;          /* may be NULL */
extern launcher_preparation *const launcher_prepare_script; /* NULL unless the script is compiled */

void launcher_load_bytecode(struct mrb_state *mrb, const unsigned char *code, size_t size);

#endif
