<?xml version="1.0" encoding="UTF-8"?>
<PMML version="4.0" xmlns="http://www.dmg.org/PMML-4_0">
  <Header copyright="">
    <Application name="clusterlab" />
  </Header>
  <DataDictionary numberOfFields="4">
    <DataField name="income" optype="continuous" dataType="double" />
    <DataField name="年龄" optype="continuous" dataType="double" />
    <DataField name="education" optype="categorical" dataType="string">
      <Value value="school" />
      <Value value="college" />
      <Value value="university" />
    </DataField>
    <DataField name="card tier" optype="categorical" dataType="string">
      <Value value="standard" />
      <Value value="gold" />
      <Value value="platinum" />
    </DataField>
  </DataDictionary>
  <TransformationDictionary>
    <DerivedField name="$c1" optype="continuous" dataType="double">
      <NormContinuous field="income">
        <LinearNorm orig="31.0" norm="-1.5528448935358474" />
        <LinearNorm orig="5000.0" norm="82.13572642945358" />
      </NormContinuous>
    </DerivedField>
    <DerivedField name="$c2" optype="continuous" dataType="double">
      <NormContinuous field="年龄">
        <LinearNorm orig="21.0" norm="-1.4699722902353611" />
        <LinearNorm orig="59.0" norm="2.813689291738851" />
      </NormContinuous>
    </DerivedField>
  </TransformationDictionary>
  <ClusteringModel algorithmName="TwoStep" numberOfClusters="4" functionName="clustering" modelClass="distributionBased">
    <MiningSchema>
      <MiningField name="income" />
      <MiningField name="年龄" />
      <MiningField name="education" />
      <MiningField name="card tier" />
    </MiningSchema>
    <ModelStats>
      <UnivariateStats field="income">
        <NumericInfo minimum="31.0" maximum="5000.0" mean="123.2" standardDeviation="406.1764915426288" />
      </UnivariateStats>
      <UnivariateStats field="年龄">
        <NumericInfo minimum="21.0" maximum="59.0" mean="34.04" standardDeviation="8.887726247603995" />
      </UnivariateStats>
    </ModelStats>
    <ComparisonMeasure kind="distance">
      <Extension extender="spss.com" name="x-measure" value="loglikelihood" />
      <euclidean />
    </ComparisonMeasure>
    <ClusteringField field="education" isCenterField="false" />
    <ClusteringField field="card tier" isCenterField="false" />
    <ClusteringField field="$c1" isCenterField="true" />
    <ClusteringField field="$c2" isCenterField="true" />
    <Cluster name="1" size="27">
      <Array n="2" type="real">1.0495769333427398 0.4130017579813734</Array>
      <Partition name="1" size="27">
        <PartitionFieldStats field="education">
          <Array n="3" type="int">0 2 25</Array>
        </PartitionFieldStats>
        <PartitionFieldStats field="card tier">
          <Array n="3" type="int">0 1 26</Array>
        </PartitionFieldStats>
      </Partition>
      <Covariances>
        <Matrix kind="diagonal">
          <Array n="2" type="real">1.0856745414925935 0.17772520716129775</Array>
        </Matrix>
      </Covariances>
    </Cluster>
    <Cluster name="2" size="24">
      <Array n="2" type="real">-0.4903868454459734 1.1556492276633064</Array>
      <Partition name="2" size="24">
        <PartitionFieldStats field="education">
          <Array n="3" type="int">24 0 0</Array>
        </PartitionFieldStats>
        <PartitionFieldStats field="card tier">
          <Array n="3" type="int">0 24 0</Array>
        </PartitionFieldStats>
      </Partition>
      <Covariances>
        <Matrix kind="diagonal">
          <Array n="2" type="real">0.3313839352507617 0.1574405649536848</Array>
        </Matrix>
      </Covariances>
    </Cluster>
    <Cluster name="3" size="76">
      <Array n="2" type="real">-1.1490768555146242 -0.734274179203779</Array>
      <Partition name="3" size="76">
        <PartitionFieldStats field="education">
          <Array n="3" type="int">0 76 0</Array>
        </PartitionFieldStats>
        <PartitionFieldStats field="card tier">
          <Array n="3" type="int">76 0 0</Array>
        </PartitionFieldStats>
      </Partition>
      <Covariances>
        <Matrix kind="diagonal">
          <Array n="2" type="real">0.06263138320388333 0.07301735268612734</Array>
        </Matrix>
      </Covariances>
    </Cluster>
    <Cluster name="4" size="8">
      <Array n="2" type="real">-1.1970547809984855 -0.4554208629256794</Array>
      <Partition name="4" size="8">
        <PartitionFieldStats field="education">
          <Array n="3" type="int">5 0 3</Array>
        </PartitionFieldStats>
        <PartitionFieldStats field="card tier">
          <Array n="3" type="int">8 0 0</Array>
        </PartitionFieldStats>
      </Partition>
      <Covariances>
        <Matrix kind="diagonal">
          <Array n="2" type="real">0.031724055359216574 0.0471996112258535</Array>
        </Matrix>
      </Covariances>
    </Cluster>
    <Extension extender="spss.com">
      <X-ClusteringModel criterion="BIC" distanceMeasure="Loglikelihood">
        <X-CriterionIndex>
          <Array n="15" type="real">717.0764505860462 363.9862091188046 248.474402009249 234.33452480941372 252.86467665731902 281.5096358576168 314.62908406163285 349.0168811700236 384.8636519990163 421.0621492527591 458.0472871438131 495.67366084656857 533.4073832246677 571.5292452071144 610.0286892052543</Array>
        </X-CriterionIndex>
        <X-Distances>
          <Array n="15" type="real">196.16621984737455 77.37700266853153 26.69103771367135 10.356023189801064 5.29861951360486 3.0613750117456453 2.427200559558356 1.697713699257383 1.5218504868822764 1.128530168226754 0.8079122623759876 0.75423792470417 0.5601681225303361 0.37137711468380896 0.18144498910877208</Array>
        </X-Distances>
      </X-ClusteringModel>
    </Extension>
  </ClusteringModel>
  <Extension extender="clusterlab" name="TwoStep">
    <State formatVersion="1" named="1" hasNoise="1" silhouette="0.7876185824025086" distinctRows="146">
      <Parameters criterion="bic" max_clusters="15" max_subclusters="2048" metric="log-likelihood" missing="omit" noise="0.25" />
      <Origin>
        <Array n="2" type="real">197 37</Array>
      </Origin>
      <Low>
        <Array n="2" type="real">-166 -16</Array>
      </Low>
      <High>
        <Array n="2" type="real">4803 22</Array>
      </High>
      <Weights>
        <Array n="2" type="real">0.00028365752835959234 0.012707587637729785</Array>
      </Weights>
      <Clusters count="4">
        <Array n="11" type="real">27 -11.481481481481485 0.7037037037037039 99512.74074074076 363.6296296296296 0 2 25 0 1 26</Array>
        <Array n="11" type="real">24 -102.91666666666666 7.291666666666668 26869.833333333332 284.95833333333337 24 0 0 0 24 0</Array>
        <Array n="11" type="real">76 -142.02631578947367 -9.473684210526315 16559.947368421046 430.9473684210526 0 76 0 76 0 0</Array>
        <Array n="11" type="real">8 -144.875 -7 782.8750000000006 26.000000000000007 5 0 3 8 0 0</Array>
      </Clusters>
      <Profiles count="4">
        <Array n="11" type="real">30 -4.033333333333333 1.8666666666666667 160340.96666666665 741.4666666666666 0 1 29 0 2 28</Array>
        <Array n="11" type="real">33 -105.48484848484848 9.636363636363637 33112.242424242424 907.6363636363636 31 2 0 0 33 0</Array>
        <Array n="11" type="real">77 -142.15584415584416 -9.558441558441558 16658.12987012987 472.98701298701303 0 77 0 77 0 0</Array>
        <Array n="11" type="real">9 -147.22222222222223 -7.777777777777778 1179.5555555555554 69.55555555555556 5 0 4 9 0 0</Array>
      </Profiles>
      <Total count="1">
        <Array n="11" type="real">150 -73.8 -2.96 24581922.000000004 11769.76 36 81 33 87 35 28</Array>
      </Total>
      <Entries count="18">
        <Array n="11" type="real">13 -19.923076923076927 -1.2307692307692308 24464.923076923078 14.307692307692308 0 0 13 0 0 13</Array>
        <Array n="11" type="real">12 -116.33333333333333 10.083333333333334 3170.666666666667 20.916666666666664 12 0 0 0 12 0</Array>
        <Array n="11" type="real">18 -148.27777777777777 -12.444444444444443 2381.6111111111118 8.444444444444438 0 18 0 18 0 0</Array>
        <Array n="11" type="real">21 -145.7142857142857 -8.476190476190474 4136.285714285716 5.238095238095233 0 21 0 21 0 0</Array>
        <Array n="11" type="real">5 -102.2 1.8 11190.8 6.800000000000001 5 0 0 0 5 0</Array>
        <Array n="11" type="real">21 -137.52380952380952 -10.523809523809524 4179.2380952380945 5.238095238095236 0 21 0 21 0 0</Array>
        <Array n="11" type="real">15 -134.4 -6.266666666666666 3215.5999999999995 12.933333333333326 0 15 0 15 0 0</Array>
        <Array n="11" type="real">7 -80.42857142857142 6.428571428571429 6805.714285714285 7.7142857142857135 7 0 0 0 7 0</Array>
        <Array n="11" type="real">7 -34.142857142857146 4.285714285714286 9790.857142857141 11.42857142857143 0 0 7 0 0 7</Array>
        <Array n="11" type="real">1 0 -5 0 0 0 1 0 0 0 1</Array>
        <Array n="11" type="real">1 -109 8 0 0 0 1 0 0 1 0</Array>
        <Array n="11" type="real">3 -154.33333333333334 -8.333333333333334 24.666666666666668 2.6666666666666665 3 0 0 3 0 0</Array>
        <Array n="11" type="real">1 150 -7 0 0 0 0 1 0 0 1</Array>
        <Array n="11" type="real">3 -143 -7.333333333333333 216 4.666666666666667 0 0 3 3 0 0</Array>
        <Array n="11" type="real">3 53.333333333333336 0.3333333333333333 12412.666666666666 0.6666666666666666 0 0 3 0 0 3</Array>
        <Array n="11" type="real">2 -133.5 -4.5 4.5 0.5 2 0 0 2 0 0</Array>
        <Array n="11" type="real">1 -13 8 0 0 0 0 1 0 0 1</Array>
        <Array n="11" type="real">1 -161 -3 0 0 0 1 0 1 0 0</Array>
      </Entries>
      <SetAside count="13">
        <Array n="11" type="real">1 -166 -14 0 0 0 0 1 1 0 0</Array>
        <Array n="11" type="real">1 240 8 0 0 0 0 1 0 0 1</Array>
        <Array n="11" type="real">1 -78 10 0 0 0 0 1 0 1 0</Array>
        <Array n="11" type="real">2 -90 14.5 882 4.5 2 0 0 0 2 0</Array>
        <Array n="11" type="real">1 -77 15 0 0 0 0 1 0 1 0</Array>
        <Array n="11" type="real">1 -129 18 0 0 1 0 0 0 1 0</Array>
        <Array n="11" type="real">2 -133 16.5 72 0.5 2 0 0 0 2 0</Array>
        <Array n="11" type="real">1 -5 12 0 0 0 0 1 0 0 1</Array>
        <Array n="11" type="real">1 -75 22 0 0 1 0 0 0 1 0</Array>
        <Array n="11" type="real">1 -152 -16 0 0 0 1 0 1 0 0</Array>
        <Array n="11" type="real">1 4803 -12 0 0 0 1 0 1 0 0</Array>
        <Array n="11" type="real">1 -106 20 0 0 1 0 0 0 1 0</Array>
        <Array n="11" type="real">1 -146 13 0 0 0 1 0 0 1 0</Array>
      </SetAside>
    </State>
  </Extension>
</PMML>
