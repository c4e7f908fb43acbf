/* What several subjects ask of a value. */

/* Of a load or a store. */
#define IS_SIZE(size) ((size) == 1 || (size) == 2 || (size) == 4 || (size) == 8)
#define ARE_VCPUS(vcpu, set) ((set) <= LOW_BITS(record_of_vcpu(vcpu)->vcpus.count))
#define ARE_CONTEXTS(set) ((set) <= LOW_BITS(smmu_context_count()))

#define A_LINE(line)  \
	OBJECT(line); \
	REQUIRES((line)->length <= LINE_CAPACITY)
