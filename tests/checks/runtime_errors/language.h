/*
 * What the files of world/ and subjects/ can say at their top level. runtime.h has their statements. They are
 * preprocessed after all of the kernel's C, so they see its macros, types and static names.
 */

/*
 * REQUIRES(...); CALL; ENSURES(...); over the function's own parameters and `result`. The function is proved
 * against this, and its callers see this alone. One that another folder calls has one by default, which
 * allows any numbers, vCPU, partition and core.
 */
#define CONTRACT(function) void contract__##function(void)
/* These have the default contract, though only their own folder calls them. */
#define APART(...) int proof_note = "apart" #__VA_ARGS__
/* The solver is much quicker on these if it first simplifies the formula. */
#define SIMPLIFY(...) int proof_note = "simplify" #__VA_ARGS__
/* These have no contract by default, and are proved within each caller. */
#define INLINE(...) int proof_note = "inline" #__VA_ARGS__

/*
 * HOLDS(...) of a `vcpu`, `partition` or `core`, or of a `variable`. A proof that names the member assumes
 * it, and one that may change anything in it asserts it. It must hold of cleared memory, unless a function
 * sets it up.
 */
#define INVARIANT(kind, member, name) void invariant__##kind##__##member##__##name(struct kind *kind)
#define ESTABLISHES(function, kind, ...) int proof_note = "establishes" #function #kind #__VA_ARGS__
struct variable {
	char unused;
};

/*
 * HOLDS(...) of each `value` that is stored there atomically, and so of each that is loaded. With none, an
 * atomic load gives anything. `present` is what this core last saw at `place`.
 */
#define SHARED(tag, field) void shared__##tag##__##field(uint64_t value, uint64_t present, const void *place)
/*
 * The same for plain loads and stores too, and it must hold of 0. Where it can say the same as an invariant,
 * it is far quicker: the solver is slow to compare two variables again and again.
 */
#define ALWAYS(tag, field)                     \
	int proof_note = "always" #tag #field; \
	SHARED(tag, field)

/* ASSUME(...) of every `record` of a type, in the proofs that name the field. */
#define FACT(tag, field, name) void fact__##tag##__##field##__##name(const struct tag *record)
/* More about the `record` at an `index` of a `table`. It may also put one of the world's in its place. */
#define ELEMENT(tag) void refine__##tag(void)
/* Tables of these are real arrays, from a model of config_records. */
#define IN_MEMORY(...) int proof_note = "in memory" #__VA_ARGS__
/* These may take the address just past an array or a table. */
#define PAST_THE_END(...) int proof_note = "past the end" #__VA_ARGS__

/* What runs in place of a function: everywhere, in one caller, or where its first argument is that field. */
#define MODEL(function) model__##function
#define MODEL_IN(function, caller) model__##function##__in__##caller
#define MODEL_OF(function, field) model__##function##__of__##field
/* What reading a system register gives, if not anything. */
#define REGISTER(name) uint64_t register__##name(void)

/*
 * A loop is proved by induction, from any values of all that a turn may change. This gives a function's nth
 * loop an invariant, and says with CHANGES what else it writes through pointers. Anything before EACH_TURN;
 * runs once, before the loop.
 */
#define LOOP(function, number) void loop__##function##__##number(void)
/* In place of that. A further turn is a failure. */
#define UNROLL(function, number, turns) int proof_note = "unroll" #function #number PROOF_TEXT(turns)
#define PROOF_TEXT(number) #number

/* Statements that no proof reaches, from the line with that text on. With "" it is the whole function. */
#define NEVER_RUNS(function, text, reason) int proof_note = "never runs" #function text reason
/* Some proof must fail with this change to the function's preprocessed text. */
#define FAULT(function, right, wrong) int proof_note = "fault" #function right wrong
