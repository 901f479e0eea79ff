/* A shadow is a copy of a body with hooks: small stubs after its code, which offer the frame back to native
   code. Rebuilt frames run shadows, so there is no frame that the interpreter would not have had. */
#include "mrbaot_private.h"
#include <mruby/debug.h>
#include <mruby/opcode.h>

enum { HANDLER_SIZE = sizeof(struct mrb_irep_catch_handler), RETURN_SIZE = 2 };

static const aot_hook *
hooks_of(const aot_state *S, int body)
{
  return S->gem->hooks + S->gem->bodies[body].first_hook;
}

/* The stub of a call starts with a copy of the call. */
static int
copied_size(const aot_hook *hook)
{
  return hook->is_jump ? 0 : hook->next - hook->at;
}

/* Stubs follow the code and a RETURN of the first extra register. */
int
mrbaot_stub_pc(const aot_state *S, int body, int hook)
{
  int pc = (int)mrbaot_irep(S, body)->ilen + RETURN_SIZE;
  for (int i = 0; i < hook; i++) pc += copied_size(hooks_of(S, body) + i) + AOT_HOOK_SIZE;
  return pc;
}

int
mrbaot_original_pc(const aot_state *S, int body, const mrb_callinfo *ci)
{
  int pc = (int)(ci->pc - ci->proc->body.irep->iseq);
  if (pc < (int)mrbaot_irep(S, body)->ilen) return pc;
  for (int hook = 0; hook < S->gem->bodies[body].hooks; hook++) {
    if (pc == mrbaot_stub_pc(S, body, hook + 1) - AOT_HOOK_SIZE) return hooks_of(S, body)[hook].target;
  }
  return -1;
}

static void
put(mrb_code *at, uint32_t n, int size)
{
  while (size--) at[size] = (mrb_code)n, n >>= 8;
}

static uint32_t
get32(const uint8_t *at)
{
  return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static void
aim_jump(mrb_code *code, int next, int target)
{
  put(code + next - 2, (uint32_t)(target - next), 2);
}

static void
write_code(const aot_state *S, int body, const mrb_irep *original, mrb_irep *copy)
{
  const aot_body *b = &S->gem->bodies[body];
  int length = mrbaot_stub_pc(S, body, b->hooks), handlers = original->clen;
  mrb_code *code = (mrb_code *)mrb_malloc(S->mrb, (size_t)length + (size_t)handlers * (1 + b->hooks) * HANDLER_SIZE);
  mrb_code *table = code + length, reg = (mrb_code)original->nregs;
  memcpy(code, original->iseq, original->ilen);
  memcpy(table, original->iseq + original->ilen, (size_t)handlers * HANDLER_SIZE);
  code[original->ilen] = OP_RETURN;
  code[original->ilen + 1] = reg;

  for (int i = 0, pc = (int)original->ilen + RETURN_SIZE; i < b->hooks; i++) {
    const aot_hook *hook = hooks_of(S, body) + i;
    int copied = copied_size(hook), number = b->first_hook + i;
    if (hook->is_jump) aim_jump(code, hook->next, pc);
    memcpy(code + pc, original->iseq + hook->at, (size_t)copied);
    for (int k = 0; copied && k < original->clen; k++) {
      const struct mrb_irep_catch_handler *covering = (const struct mrb_irep_catch_handler *)table + k;
      if (hook->next <= get32(covering->begin) || hook->next > get32(covering->end)) continue;
      struct mrb_irep_catch_handler *added = (struct mrb_irep_catch_handler *)table + handlers++;
      *added = *covering;
      put(added->begin, (uint32_t)pc, 4);
      put(added->end, (uint32_t)(pc + copied), 4);
    }
    const mrb_code stub[AOT_HOOK_SIZE] = {
        OP_LOADNIL,
        reg,
        OP_SCLASS,
        reg,
        OP_GETMCNST,
        reg,
        (mrb_code)original->slen,
        OP_LOADI16,
        (mrb_code)(reg + 1),
        (mrb_code)(number >> 8),
        (mrb_code)number,
        OP_GETIDX,
        reg,
        OP_JMP,
        0,
        0,
    };
    memcpy(code + pc + copied, stub, sizeof stub);
    pc += copied + AOT_HOOK_SIZE;
    aim_jump(code, pc, hook->target);
  }
  copy->iseq = code;
  copy->ilen = (uint32_t)length;
  copy->clen = (uint16_t)handlers;
}

static uint8_t *
pack(uint8_t *at, uint32_t n)
{
  for (; n >= 0x80; n >>= 7) *at++ = (uint8_t)(n | 0x80);
  *at++ = (uint8_t)n;
  return at;
}

static void *
duplicate(mrb_state *mrb, const void *data, size_t size, size_t extra)
{
  if (size + extra == 0) return NULL;
  void *copy = mrb_malloc(mrb, size + extra);
  return size ? memcpy(copy, data, size) : copy;
}

/* A stub has the line of its instruction. The map is pairs of differences: pc, then line. */
static void
copy_lines(const aot_state *S, int body, const mrb_irep *original, mrb_irep *copy)
{
  enum { LONGEST_PAIR = 10 };
  mrb_state *mrb = S->mrb;
  if (!original->debug_info || !original->debug_info->flen) return;
  const mrb_irep_debug_info_file *lines = original->debug_info->files[0];
  mrb_irep_debug_info *info = copy->debug_info = (mrb_irep_debug_info *)mrb_calloc(mrb, 1, sizeof *info);
  info->files = (mrb_irep_debug_info_file **)mrb_calloc(mrb, 1, sizeof *info->files);
  mrb_irep_debug_info_file *file = info->files[0] = (mrb_irep_debug_info_file *)mrb_calloc(mrb, 1, sizeof *file);
  info->flen = 1;
  info->pc_count = copy->ilen;
  file->filename_sym = lines->filename_sym;
  file->line_type = mrb_debug_line_packed_map;

  int hooks = S->gem->bodies[body].hooks;
  uint8_t *map = (uint8_t *)(file->lines.ptr = duplicate(mrb, lines->lines.ptr, lines->line_entry_count,
                                                         (size_t)hooks * LONGEST_PAIR));
  uint8_t *end = map + lines->line_entry_count;
  uint32_t last_pc = 0, last_line = 0;
  for (const uint8_t *at = map; at < end; last_line += aot_next_number(&at)) last_pc += aot_next_number(&at);
  for (int hook = 0; hook < hooks; hook++) {
    uint32_t pc = (uint32_t)mrbaot_stub_pc(S, body, hook),
             line = (uint32_t)mrb_debug_get_line(mrb, original, hooks_of(S, body)[hook].next - 1u);
    end = pack(pack(end, pc - last_pc), line - last_line);
    last_pc = pc;
    last_line = line;
  }
  file->line_entry_count = (uint32_t)(end - map);
}

static int
has_copyable_lines(const mrb_irep *irep)
{
  const mrb_irep_debug_info *info = irep->debug_info;
  return !info || !info->flen || (info->flen == 1 && info->files[0]->line_type == mrb_debug_line_packed_map);
}

/* The hooks send `[]` to an object that NilClass holds under a key of the gem's own. It is an include class that is its
   own class, since ObjectSpace shows none of those. As an origin, it owns its table of methods. */
static mrb_sym
hook_key(aot_state *S)
{
  if (S->hook_key) return S->hook_key;
  mrb_state *mrb = S->mrb;
  struct RClass *receiver = (struct RClass *)mrb_obj_alloc(mrb, MRB_TT_ICLASS, mrb->class_class);
  receiver->c = receiver;
  receiver->flags |= MRB_FL_CLASS_IS_ORIGIN;
  mrb_method_t m;
  MRB_METHOD_FROM_PROC(m, mrbaot_native_proc(S, mrbaot_resume));
  mrb_define_method_raw(mrb, receiver, mrb_intern_check_cstr(mrb, "[]"), m);

  mrb_sym key = MRBAOT_KEY_FIRST_GEM;
  while (!mrb_nil_p(mrbaot_kept(mrb, key))) key++;
  mrbaot_keep_as(mrb, key, mrb_obj_value(receiver));
  return S->hook_key = key;
}

/* The copy owns its arrays, so the VM frees it like any other irep. Strings stay the original's, which is kept alive.
 */
static struct RProc *
make_shadow(aot_state *S, int body)
{
  mrb_state *mrb = S->mrb;
  const mrb_irep *original = mrbaot_irep(S, body);
  mrb_sym key = hook_key(S);
  struct RProc *p = mrb_proc_new(mrb, NULL);
  mrb_irep *copy = mrb_add_irep(mrb);
  p->body.irep = copy;
  p->upper = NULL;
  mrbaot_hidden(mrb_obj_value(p));
  copy->nlocals = original->nlocals;
  copy->nregs = (uint16_t)(original->nregs + AOT_HOOK_REGISTERS);
  write_code(S, body, original, copy);

  mrb_sym *syms = (mrb_sym *)duplicate(mrb, original->syms, original->slen * sizeof *syms, sizeof *syms);
  syms[original->slen] = key;
  copy->syms = syms;
  copy->slen = (uint16_t)(original->slen + 1);
  if (original->lv) copy->lv = (mrb_sym *)duplicate(mrb, original->lv, (original->nlocals - 1u) * sizeof *syms, 0);

  __typeof__(copy->pool) pool =
      (__typeof__(copy->pool))duplicate(mrb, original->pool, original->plen * sizeof *pool, 0);
  for (int i = 0; i < original->plen; i++) {
    if (!(pool[i].tt & IREP_TT_NFLAG)) *(uint32_t *)(uintptr_t)&pool[i].tt |= IREP_TT_SFLAG;
  }
  copy->pool = pool;
  copy->plen = original->plen;

  copy->reps = (const mrb_irep **)duplicate(mrb, original->reps, original->rlen * sizeof *original->reps, 0);
  copy->rlen = original->rlen;
  for (int i = 0; i < copy->rlen; i++) {
    if (!(copy->reps[i]->flags & MRB_IREP_NO_FREE)) ((mrb_irep *)copy->reps[i])->refcnt++;
  }
  copy_lines(S, body, original, copy);
  mrbaot_keep(S, p);
  return p;
}

typedef struct {
  aot_state *S;
  int body;
} request;

static mrb_value
make_requested(mrb_state *mrb, void *data)
{
  const request *r = (const request *)data;
  (void)mrb;
  AOT_PART(r->S, aot_shadow, shadows)[r->body].proc = make_shadow(r->S, r->body);
  return mrb_nil_value();
}

const struct RProc *
mrbaot_shadow(aot_state *S, int body)
{
  if (!S->gem->bodies[body].hooks) return NULL;
  aot_shadow *shadow = AOT_PART(S, aot_shadow, shadows) + body;
  if (shadow->debt > AOT_DEBT_LIMIT) return NULL;
  if (!shadow->proc) {
    /* Without memory for a shadow, or with Object frozen, the method only finishes as bytecode. */
    request r = {S, body};
    if (has_copyable_lines(mrbaot_irep(S, body))) mrb_protect_error(S->mrb, make_requested, &r, NULL);
    if (!shadow->proc) return shadow->debt = AOT_DEBT_LIMIT + 1, (const struct RProc *)NULL;
  }
  const struct RProc *original = S->gem->bodies[body].parent == AOT_NONE ? aot_body_proc(S, body) : NULL;
  if (original &&
      (shadow->proc->e.target_class != original->e.target_class || shadow->proc->flags != original->flags)) {
    shadow->proc->c = original->c;
    shadow->proc->flags = original->flags;
    shadow->proc->upper = original->upper;
    shadow->proc->e = original->e;
    mrb_write_barrier(S->mrb, (struct RBasic *)shadow->proc);
  }
  return shadow->proc;
}

/* Frames that still run the shadow then cost no more than the original. */
void
mrbaot_remove_hooks(aot_state *S, int body)
{
  mrb_code *code = (mrb_code *)AOT_PART(S, aot_shadow, shadows)[body].proc->body.irep->iseq;
  for (int i = 0; i < S->gem->bodies[body].hooks; i++) {
    const aot_hook *hook = hooks_of(S, body) + i;
    if (hook->is_jump) aim_jump(code, hook->next, hook->target);
  }
}
