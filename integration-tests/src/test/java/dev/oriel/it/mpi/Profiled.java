package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.window;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Interceptor;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import mpi.Info;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Win;

/** Checks that an interceptor sees each call once (H6), then ends without tidying up. */
public final class Profiled implements Interceptor {
  private static final List<String> SEEN = new ArrayList<>();

  /** With an argument, the interceptor must come from the class path. */
  public static void main(String[] args) throws MPIException {
    if (args.length == 0) {
      MPI.addInterceptor(new Profiled());
    }
    MPI.Init(args);
    saw();
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    IntBuffer data = MPI.newIntBuffer(1);
    Win win = window(MPI.newIntBuffer(1));
    saw("rank", "createWindow", "setErrorHandler");
    win.lock(MPI.LOCK_SHARED, 0, 0);
    win.put(data, 1, INT, 0, 0, 1, INT);
    Request.waitAll(new Request[] {win.rGet(MPI.newIntBuffer(1), 1, INT, 0, 0, 1, INT)});
    win.unlock(0);
    saw("lock", "put", "rget", "awaitAll", "unlock");
    win.deleteAttr(Win.createKeyval());
    win.setName(win.getName());
    win.attach(null, 0);
    assertThat(Win.setInfo(win.toHandle(), new Info().toHandle())).isEqualTo(MPI.SUCCESS);
    saw("deleteAttribute", "name", "setName", "attach", "setInfo");
    world.sendRecv(new int[1], 1, INT, rank, 0, data, 1, INT, rank, 0);
    Request receiving = world.iRecv(data, 1, INT, rank, 0);
    world.send(new int[1], 1, INT, rank, 0);
    receiving.waitFor();
    saw("sendReceive", "ireceive", "send", "await");
    world.split(0, 0).free();
    world.gather(new int[8], 1, INT, 0);
    MPI.pControl(2, null);
    saw("split", "close", "gather", "level 2");

    // Each rank in turn gets the lock only because Finalize releases it.
    win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
    win.accumulate(data, 1, INT, 0, 0, 1, INT, MPI.SUM);
    win.flush(0);
    MPI.Finalize();
    saw("lock", "accumulate", "flush");
    System.out.println("profiled");
  }

  private static void saw(String... names) {
    assertThat(SEEN).containsExactly(names);
    SEEN.clear();
  }

  @Override
  public Object intercept(Call call) {
    SEEN.add(call.name());
    return call.proceed();
  }

  @Override
  public void control(int level) {
    SEEN.add("level " + level);
  }
}
