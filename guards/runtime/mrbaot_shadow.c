/* A shadow is a copy of a body with hooks: small stubs after its code, which offer the frame back to native
   code. Rebuilt frames run shadows, so there is no frame that the interpreter would not have had. */
#include "mrbaot_private.h"
#include <mruby/debug.h>

enum { HANDLER_SIZE = sizeof(struct mrb_irep_catch_handler), ENTER_SIZE = 4 };

static const aot_hook *
hooks_of(const aot_state *S, int body)
{
  return S->gem->hooks + S->gem->bodies[body].first_hook;
}

static int
copied_size(const aot_hook *hook)
{
  return hook->kind == AOT_AFTER || hook->kind == AOT_BEFORE ? hook->next - hook->at : 0;
}

/* A hook's key follows the body's own symbols. */
static int
has_wide_key(const mrb_irep *original)
{
  return original->slen > UINT8_MAX;
}

static int
stub_size(const mrb_irep *original, const aot_hook *hook)
{
  return copied_size(hook) + (has_wide_key(original) ? AOT_WIDE_HOOK_SIZE : AOT_HOOK_SIZE);
}

/* `arity` reads the first instruction, so ENTER stays first, and the jump to a hook at the start pushes the rest along.
   Pcs in the gem's tables count as if ENTER had moved back instead. */
static int
shift_of(const aot_state *S, int body)
{
  return S->gem->bodies[body].flags & AOT_HOOKS_START ? AOT_JUMP_SIZE : 0;
}

int
mrbaot_original_pc(const aot_state *S, int body, const mrb_callinfo *ci)
{
  int pc = (int)(ci->pc - aot_code_of(S, body, ci->proc->body.irep));
  const aot_hook *hooks = hooks_of(S, body);
  if (!S->gem->bodies[body].hooks || pc < hooks->stub) return pc;
  for (const aot_hook *hook = hooks; hook < hooks + S->gem->bodies[body].hooks; hook++) {
    if (hook->kind == AOT_AFTER && pc == hook->stub + copied_size(hook)) return hook->target;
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

/* Writes the instructions that call mrbaot_resume with a hook's number, and gives their end. */
static mrb_code *
write_offer(mrb_code *at, const mrb_irep *original, int number)
{
  mrb_code reg = (mrb_code)original->nregs;
  *at++ = OP_LOADNIL, *at++ = reg;
  *at++ = OP_SCLASS, *at++ = reg;
  if (has_wide_key(original)) *at++ = OP_EXT2;
  *at++ = OP_GETMCNST, *at++ = reg;
  if (has_wide_key(original)) *at++ = (mrb_code)(original->slen >> 8);
  *at++ = (mrb_code)original->slen;
  *at++ = OP_LOADI16, *at++ = (mrb_code)(reg + 1), *at++ = (mrb_code)(number >> 8), *at++ = (mrb_code)number;
  *at++ = OP_GETIDX, *at++ = reg;
  return at;
}

static void
write_jump(mrb_code *code, int at, int target)
{
  code[at] = OP_JMP;
  aim_jump(code, at + AOT_JUMP_SIZE, target);
}

/* True if a jump takes the place of the hook's instruction. */
static int
is_diverted(const aot_state *S, const aot_hook *hook)
{
  int offers = S->gem->bodies[hook->body].flags & AOT_OFFERS;
  return hook->kind == AOT_BEFORE || (offers && copied_size(hook) >= AOT_JUMP_SIZE);
}

void
mrbaot_lead_to_stub(const aot_state *S, const aot_hook *hook, mrb_code *code)
{
  if (hook->kind == AOT_ON_JUMP) aim_jump(code, hook->next, hook->stub);
  if (hook->kind == AOT_AT_START) write_jump(code, ENTER_SIZE - AOT_JUMP_SIZE, hook->stub);
  if (is_diverted(S, hook)) write_jump(code, hook->at, hook->stub);
}

/* Writes a hook's stub, and leads the code there. */
static void
write_stub(const aot_state *S, const aot_hook *hook, const mrb_irep *original, mrb_code *code)
{
  mrb_code *at = code + hook->stub;
  size_t copied = (size_t)copied_size(hook);
  at[-AOT_MARK_SIZE] = AOT_AWAKE;
  if (hook->kind == AOT_AFTER) at = (mrb_code *)memcpy(at, original->iseq + hook->at, copied) + copied;
  at = write_offer(at, original, (int)(hook - S->gem->hooks));
  if (hook->kind == AOT_BEFORE) at = (mrb_code *)memcpy(at, original->iseq + hook->at, copied) + copied;
  write_jump(code, (int)(at - code), hook->target);
  AOT_ASSERT(at + AOT_JUMP_SIZE == code + hook->stub + stub_size(original, hook));
  mrbaot_lead_to_stub(S, hook, code);
}

static void
put_handler(struct mrb_irep_catch_handler *handler, uint32_t begin, uint32_t end, uint32_t target, int shift)
{
  put(handler->begin, begin + (uint32_t)shift, 4);
  put(handler->end, end + (uint32_t)shift, 4);
  put(handler->target, target + (uint32_t)shift, 4);
}

/* A stub with a copy of an instruction gets the handlers of that. Gives how many there are. */
static int
write_handlers(const aot_state *S, int body, const mrb_irep *original, struct mrb_irep_catch_handler *table)
{
  const struct mrb_irep_catch_handler *own = (const struct mrb_irep_catch_handler *)(original->iseq + original->ilen);
  int shift = shift_of(S, body), count = 0;
  for (int i = 0; i < original->clen; i++, count++) {
    table[count] = own[i];
    put_handler(table + count, get32(own[i].begin), get32(own[i].end), get32(own[i].target), shift);
  }
  for (const aot_hook *hook = hooks_of(S, body); hook < hooks_of(S, body) + S->gem->bodies[body].hooks; hook++) {
    for (int i = 0; copied_size(hook) && i < original->clen; i++) {
      if (hook->next <= get32(own[i].begin) || hook->next > get32(own[i].end)) continue;
      int covered = hook->kind == AOT_AFTER ? copied_size(hook) : stub_size(original, hook);
      table[count] = own[i];
      put_handler(table + count++, hook->stub, (uint32_t)(hook->stub + covered), get32(own[i].target), shift);
    }
  }
  return count;
}

static void
write_code(const aot_state *S, int body, const mrb_irep *original, mrb_irep *copy)
{
  const aot_hook *hooks = hooks_of(S, body);
  int count = S->gem->bodies[body].hooks, shift = shift_of(S, body);
  int end =
      count ? hooks[count - 1].stub + stub_size(original, hooks + count - 1) : (int)original->ilen + AOT_RETURN_SIZE;
  size_t table_size = (size_t)original->clen * (size_t)(1 + count) * HANDLER_SIZE;
  mrb_code *start = (mrb_code *)mrb_malloc(S->mrb, (size_t)(shift + end) + table_size), *code = start + shift;
  memcpy(code, original->iseq, original->ilen);
  if (shift) memcpy(start, original->iseq, ENTER_SIZE);
  code[original->ilen] = OP_RETURN;
  code[original->ilen + 1] = (mrb_code)original->nregs;
  for (int i = 0; i < count; i++) write_stub(S, hooks + i, original, code);
  copy->iseq = start;
  copy->ilen = (uint32_t)(shift + end);
  copy->clen = (uint16_t)write_handlers(S, body, original, (struct mrb_irep_catch_handler *)(code + end));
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

/* A map of lines is pairs of differences: pc, then line. */
typedef struct {
  uint8_t *end;
  uint32_t pc, line;
} line_map;

static void
add_line(line_map *map, uint32_t pc, uint32_t line)
{
  map->end = pack(pack(map->end, pc - map->pc), line - map->line);
  map->pc = pc;
  map->line = line;
}

/* Copies the lines of one source file. The last file also gets the stubs, each with the line of its instruction. */
static void
copy_file_lines(const aot_state *S, int body, const mrb_irep *original, int index, mrb_irep_debug_info_file *file)
{
  enum { LONGEST_PAIR = 10 };
  const mrb_irep_debug_info_file *lines = original->debug_info->files[index];
  int hooks = index + 1 == original->debug_info->flen ? S->gem->bodies[body].hooks : 0;
  uint32_t shift = (uint32_t)shift_of(S, body);
  file->start_pos = lines->start_pos ? lines->start_pos + shift : 0;
  file->filename_sym = lines->filename_sym;
  file->line_type = mrb_debug_line_packed_map;

  uint8_t *start = (uint8_t *)mrb_malloc(S->mrb, lines->line_entry_count + (size_t)(hooks + 1) * LONGEST_PAIR);
  file->lines.ptr = start;
  line_map map = {start, 0, 0};
  uint32_t pc = 0, line = 0;
  for (const uint8_t *at = (const uint8_t *)lines->lines.ptr, *end = at + lines->line_entry_count; at < end;) {
    pc += aot_next_number(&at);
    line += aot_next_number(&at);
    add_line(&map, pc < ENTER_SIZE ? pc : pc + shift, line);
  }
  for (const aot_hook *hook = hooks_of(S, body); hook < hooks_of(S, body) + hooks; hook++)
    add_line(&map, hook->stub + shift, (uint32_t)mrb_debug_get_line(S->mrb, original, hook->next - 1u));
  file->line_entry_count = (uint32_t)(map.end - start);
}

static void
copy_lines(const aot_state *S, int body, const mrb_irep *original, mrb_irep *copy)
{
  mrb_state *mrb = S->mrb;
  if (!original->debug_info || !original->debug_info->flen) return;
  mrb_irep_debug_info *info = copy->debug_info = (mrb_irep_debug_info *)mrb_calloc(mrb, 1, sizeof *info);
  info->files = (mrb_irep_debug_info_file **)mrb_calloc(mrb, original->debug_info->flen, sizeof *info->files);
  info->pc_count = copy->ilen;
  for (int i = 0; i < original->debug_info->flen; i++) {
    info->files[i] = (mrb_irep_debug_info_file *)mrb_calloc(mrb, 1, sizeof **info->files);
    info->flen++;
    copy_file_lines(S, body, original, i, info->files[i]);
  }
}

static int
has_copyable_lines(const mrb_irep *irep)
{
  for (int i = 0; irep->debug_info && i < irep->debug_info->flen; i++) {
    if (irep->debug_info->files[i]->line_type != mrb_debug_line_packed_map) return 0;
  }
  return 1;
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

static void
retain(const mrb_irep *irep)
{
  if (!(irep->flags & MRB_IREP_NO_FREE)) ((mrb_irep *)irep)->refcnt++;
}

/* Strings stay the original's, which is kept alive. The VM frees a Bignum's digits whatever their flags say. */
static void
copy_pool(mrb_state *mrb, const mrb_irep *original, mrb_irep *copy)
{
  typedef __typeof__(copy->pool) pool_type;
  pool_type pool = (pool_type)duplicate(mrb, original->pool, original->plen * sizeof *pool, 0);
  copy->pool = pool;
  for (int i = 0; i < original->plen; i++, copy->plen++) {
    if (!(pool[i].tt & IREP_TT_NFLAG)) *(uint32_t *)(uintptr_t)&pool[i].tt |= IREP_TT_SFLAG;
    if (pool[i].tt != IREP_TT_BIGINT) continue;
    const char *digits = pool[i].u.str;
    *(const char **)(uintptr_t)&pool[i].u.str = (const char *)duplicate(mrb, digits, (uint8_t)digits[0] + 2u, 0);
  }
}

/* A block or a class body that offers itself is made as its own shadow. */
static void
copy_children(aot_state *S, int body, const mrb_irep *original, mrb_irep *copy)
{
  const mrb_irep **children =
      (const mrb_irep **)duplicate(S->mrb, original->reps, original->rlen * sizeof *children, 0);
  copy->reps = children;
  for (int i = 0; i < S->gem->n_bodies && (S->gem->bodies[i].flags & AOT_HAS_SHADOW); i++) {
    const aot_body *block = &S->gem->bodies[i];
    const struct RProc *shadow = block->parent == body && (block->flags & AOT_OFFERS) ? mrbaot_shadow(S, i) : NULL;
    if (shadow) children[block->child] = shadow->body.irep;
  }
  for (int i = 0; i < original->rlen; i++) retain(children[i]);
  copy->rlen = original->rlen;
}

/* The copy owns its arrays, so the VM frees it like any other irep. */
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

  aot_shadow_mark mark = {key, S->gem->bodies[body].parent == AOT_NONE ? aot_body_proc(S, body) : NULL};
  mrb_sym *syms = (mrb_sym *)duplicate(mrb, original->syms, original->slen * sizeof *syms, sizeof mark);
  memcpy(syms + original->slen, &mark, sizeof mark);
  copy->syms = syms;
  copy->slen = (uint16_t)(original->slen + 1);
  if (original->lv) copy->lv = (mrb_sym *)duplicate(mrb, original->lv, (original->nlocals - 1u) * sizeof *syms, 0);

  copy_pool(mrb, original, copy);
  copy_children(S, body, original, copy);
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
mrbaot_provide_shadow(aot_state *S, int body)
{
  aot_shadow *shadow = AOT_PART(S, aot_shadow, shadows) + body;
  if (!shadow->proc) {
    if (shadow->debt > AOT_DEBT_LIMIT) return NULL;
    /* Without memory for a shadow, or with Object frozen, the method only finishes as bytecode. */
    request r = {S, body};
    if (has_copyable_lines(mrbaot_irep(S, body))) mrb_protect_error(S->mrb, make_requested, &r, NULL);
    if (!shadow->proc) return shadow->debt = AOT_DEBT_LIMIT + 1, (const struct RProc *)NULL;
  }
  const struct RProc *original = S->gem->bodies[body].parent == AOT_NONE ? aot_body_proc(S, body) : NULL;
  if (original && (shadow->proc->e.target_class != original->e.target_class || shadow->proc->flags != original->flags ||
                   shadow->proc->upper != original->upper)) {
    shadow->proc->c = original->c;
    shadow->proc->flags = original->flags;
    shadow->proc->upper = original->upper;
    shadow->proc->e = original->e;
    mrb_write_barrier(S->mrb, (struct RBasic *)shadow->proc);
  }
  return shadow->proc;
}

mrb_code *
mrbaot_bypass(const aot_state *S, const aot_hook *hook, mrb_code *code, mrb_code *was)
{
  int is_replaced = is_diverted(S, hook);
  if (!is_replaced && hook->kind == AOT_AFTER) return NULL;
  mrb_code *jump = code + (is_replaced ? hook->at : hook->next - AOT_JUMP_SIZE);
  memcpy(was, jump, AOT_JUMP_SIZE);
  if (is_replaced)
    memcpy(jump, mrbaot_irep(S, hook->body)->iseq + hook->at, AOT_JUMP_SIZE);
  else
    aim_jump(code, hook->next, hook->target);
  return jump;
}
