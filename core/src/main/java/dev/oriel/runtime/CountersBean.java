package dev.oriel.runtime;

import dev.oriel.spi.Log;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import org.jspecify.annotations.Nullable;

/** A rank's counters in JMX. It is dynamic because an MXBean's interface would have to be API. */
final class CountersBean implements DynamicMBean {
  private record Counter(String name, String description, ToLongFunction<Counts> value) {}

  private static final List<Counter> COUNTERS =
      List.of(
          new Counter("Operations", "Operations that this rank has issued", Counts::operations),
          new Counter("Bytes", "The bytes of those operations", Counts::bytes),
          new Counter("QueuedLocks", "Lock requests that queued at this rank", Counts::queuedLocks),
          new Counter("FailedRanks", "Ranks known to have failed", Counts::failedRanks));

  private final Supplier<Counts> source;
  private final ObjectName name;

  private CountersBean(Supplier<Counts> source, ObjectName name) {
    this.source = source;
    this.name = name;
  }

  /** Returns null if the server refuses the bean, which is no reason to end a job. */
  static @Nullable CountersBean register(int rank, Supplier<Counts> source) {
    String plain = "dev.oriel:type=Counters,rank=" + rank;
    for (int instance = 1; ; instance++) {
      try {
        var name = new ObjectName(instance == 1 ? plain : plain + ",instance=" + instance);
        var bean = new CountersBean(source, name);
        ManagementFactory.getPlatformMBeanServer().registerMBean(bean, name);
        return bean;
      } catch (InstanceAlreadyExistsException _) {
        // Another job in this JVM has a rank of the same number.
      } catch (JMException e) {
        Log.warn("cannot register the counters with JMX", e);
        return null;
      }
    }
  }

  void unregister() {
    try {
      ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
    } catch (JMException _) {
      // Any JMX client may have done it already.
    }
  }

  @Override
  public Object getAttribute(String attribute) throws AttributeNotFoundException {
    List<Attribute> found = getAttributes(new String[] {attribute}).asList();
    if (found.isEmpty()) {
      throw new AttributeNotFoundException(attribute);
    }
    return found.getFirst().getValue();
  }

  @Override
  public AttributeList getAttributes(String[] attributes) {
    Counts counts = source.get();
    var values = new AttributeList();
    for (String attribute : attributes) {
      for (Counter counter : COUNTERS) {
        if (counter.name.equals(attribute)) {
          values.add(new Attribute(attribute, counter.value.applyAsLong(counts)));
        }
      }
    }
    return values;
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException(attribute.getName() + " cannot be set");
  }

  @Override
  public AttributeList setAttributes(AttributeList attributes) {
    return new AttributeList();
  }

  @Override
  public Object invoke(String action, Object[] arguments, String[] signature)
      throws ReflectionException {
    throw new ReflectionException(new NoSuchMethodException(action));
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    var attributes =
        COUNTERS.stream()
            .map(it -> new MBeanAttributeInfo(it.name, "long", it.description, true, false, false))
            .toArray(MBeanAttributeInfo[]::new);
    return new MBeanInfo(
        CountersBean.class.getName(), "One rank's counters", attributes, null, null, null);
  }
}
